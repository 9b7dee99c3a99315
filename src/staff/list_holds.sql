-- Live holds, in the order of their keys and from one key on. All the rows of a key come together.
CREATE OR REPLACE FUNCTION helper.holds_from(
    p_namespace text,
    p_label     text,
    p_name_key  text,
    p_party     name_registry.subject,
    p_from_key  text,
    p_limit     integer
) RETURNS name_registry.claim[] LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_now     timestamptz := clock_timestamp();
    v_account text := p_party.actor;
    v_owner   text := p_party.owner;
    v_kind    name_registry.claim_kind :=
        CASE WHEN p_label = 'barred' THEN 'blocked' WHEN p_label IN ('sold', 'unsold') THEN 'promised' ELSE p_label END;
    v_limit   integer;
    v_claims  name_registry.claim[] := '{}';
    c         name_registry.claims;
BEGIN
    SELECT p_limit + count(*) INTO v_limit FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_from_key;

    -- The index on names has the kind too, so other kinds are passed over without being read. It is hidden
    -- from the planner where the party's own index is the way.
    FOR c IN
        SELECT * FROM name_registry.claims
        WHERE namespace = p_namespace AND (v_kind IS NULL OR kind = v_kind) AND (p_name_key IS NULL OR name_key = p_name_key)
          AND (v_account IS NULL OR actor = v_account) AND (v_owner IS NULL OR owner = v_owner)
          AND CASE WHEN coalesce(v_account, v_owner) IS NULL THEN name_key ELSE name_key || '' END >= p_from_key
          AND coalesce(helper.label(kind, owner, world) = p_label, kind NOT IN ('reserved', 'prepared'))
          AND helper.is_live(kind, ends_at, v_now)
        ORDER BY CASE WHEN coalesce(v_account, v_owner) IS NULL THEN name_key ELSE name_key || '' END
        FETCH FIRST (v_limit) ROWS WITH TIES
    LOOP
        v_claims := v_claims || helper.as_claim(c);
    END LOOP;
    RETURN v_claims;
END $$;

CREATE OR REPLACE FUNCTION name_registry.list_holds(
    p_namespace  text,
    p_key_scheme text,
    p_label      text,
    p_name_key   text,
    p_party      name_registry.subject,
    p_from_key   text,
    p_limit      integer,
    OUT refusal  name_registry.reply,
    OUT claims   name_registry.claim[]
) LANGUAGE plpgsql AS $$
BEGIN
    refusal := helper.reading_refusal(p_namespace, p_key_scheme);
    claims := helper.holds_from(p_namespace, p_label, p_name_key, p_party, p_from_key, p_limit);
END $$;
