-- Whether a name can be refused with no lock and no write, so that a crowd after one name costs
-- a read each. One snapshot shows both the name and the request that took it.
CREATE OR REPLACE FUNCTION name_registry.plainly_taken(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_wanted     name_registry.wanted,
    p_request_id text
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_holder text;
BEGIN
    SELECT owner INTO v_holder
    FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current';

    -- The long way round also gives a standby its error, and a closed namespace its answer.
    IF NOT FOUND OR v_holder = p_subject.owner OR p_wanted.form <> 'exact'
        OR current_setting('transaction_read_only') = 'on'
    THEN
        RETURN false;
    END IF;

    IF p_request_id IS NOT NULL THEN
        PERFORM FROM name_registry.requests
        WHERE namespace = p_namespace AND actor = p_subject.actor AND request_id = p_request_id;
        IF FOUND THEN
            RETURN false;
        END IF;
    END IF;

    PERFORM FROM name_registry.gates
    WHERE namespace = p_namespace AND gate = 0 AND open_to = p_rules.key_scheme;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION name_registry.is_live(
    p_kind    name_registry.claim_kind,
    p_ends_at timestamptz,
    p_now     timestamptz
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'prepared' OR p_ends_at IS NULL OR p_ends_at > p_now
$$;

-- What keeps this actor and owner from the name, on either key: 'taken', or 'held' with the time
-- at which the last hold ends unless that is a secret.
CREATE OR REPLACE FUNCTION name_registry.obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz,
    p_as_staff  boolean DEFAULT false,
    -- Owners that may go on looking like it.
    p_twins     text[] DEFAULT NULL
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_until     timestamptz;
    v_all_end   boolean;
    v_is_secret boolean;
    v_all_kept  boolean;
    v_has_own   boolean;
BEGIN
    -- Most names meet nobody else's row, and this is the cheapest way to learn it. It is one
    -- statement, like the next, because a name can pass from one table to the other meanwhile.
    PERFORM FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.owners
    WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key
      AND (actor = p_actor AND kind = 'reserved') IS NOT TRUE
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND look_key = p_wanted.look_key
      AND (actor = p_actor AND kind = 'reserved') IS NOT TRUE;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    WITH rights AS (
        SELECT owner, NULL::name_registry.claim_kind AS kind, NULL AS actor,
               NULL::timestamptz AS ends_at, false AS end_is_secret, name_key
        FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION ALL
        SELECT owner, NULL, NULL::text, NULL, false, name_key
        FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        UNION ALL
        SELECT owner, kind, actor, ends_at, end_is_secret, name_key
        FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key
        UNION ALL
        SELECT owner, kind, actor, ends_at, end_is_secret, name_key
        FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key
    ), live AS (
        SELECT *,
               (kind IN ('former', 'vacated', 'promised')) IS TRUE AS is_kept_for_actor,
               ((actor = p_actor AND kind <> 'prepared')
                   OR (owner = p_owner AND (kind IS DISTINCT FROM 'former' OR p_as_staff))) IS TRUE AS is_own
        FROM rights
        WHERE name_registry.is_live(kind, ends_at, p_now)
          AND (kind IS NULL AND owner = ANY (p_twins) AND name_key <> p_wanted.name_key) IS NOT TRUE
    )
    SELECT max(ends_at) FILTER (WHERE NOT is_own),
           bool_and(ends_at IS NOT NULL AND kind NOT IN ('reserved', 'prepared')) FILTER (WHERE NOT is_own),
           bool_or(end_is_secret) FILTER (WHERE NOT is_own),
           bool_and(is_kept_for_actor) FILTER (WHERE NOT is_own),
           bool_or(is_own AND is_kept_for_actor AND name_key = p_wanted.name_key)
    INTO v_until, v_all_end, v_is_secret, v_all_kept, v_has_own
    FROM live;

    -- A merge can leave a name held for two actors. Then the first of them to come has it.
    IF v_all_end IS NULL OR (v_all_kept AND v_has_own) THEN
        RETURN NULL;
    ELSIF v_all_end THEN
        RETURN name_registry.answer('held', CASE WHEN NOT v_is_secret THEN v_until END);
    END IF;
    RETURN name_registry.answer('taken');
END $$;
