-- Whether a name can be refused with no lock and no write, so that a crowd after one name costs
-- a read each. One snapshot shows both the name and the request that took it.
CREATE OR REPLACE FUNCTION helper.plainly_taken(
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

CREATE OR REPLACE FUNCTION helper.is_live(
    p_kind    name_registry.claim_kind,
    p_ends_at timestamptz,
    p_now     timestamptz
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'prepared' OR p_ends_at IS NULL OR p_ends_at > p_now
$$;

-- What keeps this actor and owner from the name, on either key: 'taken', or 'held' with the time
-- at which the last hold ends unless that is a secret.
CREATE OR REPLACE FUNCTION helper.obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz,
    p_as_staff  boolean DEFAULT false,
    -- Owners that may go on looking like it.
    p_twins     text[] DEFAULT '{}'
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    r               record;
    v_is_same_name  boolean;
    v_is_hold       boolean;
    v_is_for_actor  boolean;
    v_is_for_owner  boolean;
    v_has_own_hold  boolean := false;
    v_is_blocked    boolean := false;
    v_until         timestamptz;
    v_end_is_secret boolean := false;
BEGIN
    -- Most names meet no row but the actor's own reservation, and this is the cheapest way to learn
    -- it. It is one statement, like the next, because a name can pass between the tables meanwhile.
    PERFORM FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.owners
    WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key
      AND (actor IS DISTINCT FROM p_actor OR kind <> 'reserved')
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND look_key = p_wanted.look_key
      AND (actor IS DISTINCT FROM p_actor OR kind <> 'reserved');
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    FOR r IN
        SELECT 'borne' AS kind, owner, NULL AS actor, name_key, NULL::timestamptz AS ends_at, false AS end_is_secret
        FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION ALL
        SELECT 'borne', owner, NULL::text, name_key, NULL, false
        FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        UNION ALL
        SELECT kind::text, owner, actor, name_key, ends_at, end_is_secret
        FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND helper.is_live(kind, ends_at, p_now)
        UNION ALL
        SELECT kind::text, owner, actor, name_key, ends_at, end_is_secret
        FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND helper.is_live(kind, ends_at, p_now)
    LOOP
        v_is_same_name := r.name_key = p_wanted.name_key;
        v_is_hold := r.kind IN ('former', 'vacated', 'promised');
        -- A prepared claim is promised to its owner alone, so not even its actor may reuse the name.
        v_is_for_actor := coalesce(r.actor = p_actor, false) AND r.kind <> 'prepared';
        -- A former name is held for the actor who renamed the owner, but staff may give it back.
        v_is_for_owner := coalesce(r.owner = p_owner, false) AND (r.kind <> 'former' OR p_as_staff);

        IF v_is_for_actor OR v_is_for_owner THEN
            v_has_own_hold := v_has_own_hold OR (v_is_hold AND v_is_same_name);
        ELSIF r.kind = 'borne' AND r.owner = ANY (p_twins) AND NOT v_is_same_name THEN
            CONTINUE;
        ELSIF r.kind IN ('borne', 'reserved', 'prepared') OR r.ends_at IS NULL THEN
            -- There is no time at which to try again.
            RETURN helper.answer('taken');
        ELSE
            v_until := greatest(v_until, r.ends_at);
            v_end_is_secret := v_end_is_secret OR r.end_is_secret;
            v_is_blocked := v_is_blocked OR NOT v_is_hold;
        END IF;
    END LOOP;

    -- A merge can leave a name held for two actors. Then the first of them to come has it.
    IF v_until IS NULL OR (v_has_own_hold AND NOT v_is_blocked) THEN
        RETURN NULL;
    END IF;
    RETURN helper.answer('held', CASE WHEN NOT v_end_is_secret THEN v_until END);
END $$;
