-- Live holds, in the order of their keys and from one key on. All the rows of a key come together.
CREATE FUNCTION helper.holds_from(
    p_namespace text,
    p_kind      name_registry.claim_kind,
    p_name_key  text,
    p_account   text,
    p_owner     text,
    p_from_key  text,
    p_limit     integer
) RETURNS SETOF helper.right LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_now   timestamptz := clock_timestamp();
    v_limit integer;
    c       name_registry.claims;
BEGIN
    SELECT p_limit + count(*) INTO v_limit FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_from_key;

    -- If the index on the party is the better choice, the index on names is hidden from the planner. The planner can
    -- use the index on kinds only if the kind is the only filter.
    FOR c IN
        SELECT * FROM name_registry.claims
        WHERE namespace = p_namespace AND (p_name_key IS NULL OR name_key = p_name_key)
          AND (p_account IS NULL OR actor = p_account) AND (p_owner IS NULL OR owner = p_owner)
          AND CASE WHEN coalesce(p_account, p_owner) IS NULL THEN name_key ELSE name_key || '' END >= p_from_key
          AND CASE
              WHEN p_kind IS NULL THEN (kind NOT IN ('reserved', 'prepared', 'shown', 'lost', 'unnamed')) IS TRUE
              ELSE kind = p_kind
          END
          AND (p_kind IS NULL OR coalesce(p_name_key, p_account, p_owner) IS NOT NULL OR name <> '')
          AND helper.is_live(kind, ends_at, v_now)
        ORDER BY CASE WHEN coalesce(p_account, p_owner) IS NULL THEN name_key ELSE name_key || '' END
        FETCH FIRST (v_limit) ROWS WITH TIES
    LOOP
        RETURN NEXT helper.claim_as_right(c);
    END LOOP;
END $$;

CREATE FUNCTION routine.list_holds(
    p_namespace  text,
    p_key_scheme text,
    p_kind       name_registry.claim_kind,
    p_name_key   text,
    p_party      helper.party,
    p_from_key   text,
    p_limit      integer,
    p_deadline   timestamptz
) RETURNS TABLE (verdict helper.verdict, value helper.right) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    RETURN NEXT;
    RETURN QUERY
    SELECT NULL::helper.verdict, r
    FROM helper.holds_from(p_namespace, p_kind, p_name_key, p_party.account, p_party.owner, p_from_key, p_limit) AS r;
END $$;
