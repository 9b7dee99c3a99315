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
    IF current_setting('transaction_read_only') = 'on' THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'cannot take a name in a read-only transaction';
    END IF;

    SELECT owner INTO v_holder
    FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current';

    IF NOT FOUND OR v_holder = p_subject.owner OR p_wanted.form <> 'exact' THEN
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
    p_as_staff  boolean DEFAULT false
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v        record;
    v_until  timestamptz;
    v_secret boolean := false;
BEGIN
    -- One statement, because a name that passes from one table to the other must not be missed.
    FOR v IN
        SELECT NULL::name_registry.claim_kind AS kind, NULL AS actor, owner,
               NULL::timestamptz AS ends_at, false AS end_is_secret
        FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION ALL
        SELECT NULL, NULL::text, owner, NULL, false
        FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        UNION ALL
        SELECT kind, actor, owner, ends_at, end_is_secret
        FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key
        UNION ALL
        SELECT kind, actor, owner, ends_at, end_is_secret
        FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key
    LOOP
        CONTINUE WHEN NOT name_registry.is_live(v.kind, v.ends_at, p_now)
            OR (v.actor = p_actor AND v.kind <> 'prepared')
            OR (v.owner = p_owner AND (v.kind IS DISTINCT FROM 'former' OR p_as_staff));

        IF v.ends_at IS NULL OR v.kind IN ('reserved', 'prepared') THEN
            RETURN name_registry.answer('taken');
        END IF;
        v_until := greatest(v_until, v.ends_at);
        v_secret := v_secret OR v.end_is_secret;
    END LOOP;

    IF v_until IS NULL THEN
        RETURN NULL;
    END IF;
    RETURN name_registry.answer('held', CASE WHEN NOT v_secret THEN v_until END);
END $$;

-- The owner's row, or for an owner that does not exist one that has only its key.
CREATE OR REPLACE FUNCTION name_registry.owner_row(p_namespace text, p_owner text)
RETURNS name_registry.owners LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.owners;
BEGIN
    SELECT * INTO v FROM name_registry.owners WHERE namespace = p_namespace AND owner = p_owner;
    v.namespace := p_namespace;
    v.owner := p_owner;
    RETURN v;
END $$;

CREATE OR REPLACE FUNCTION name_registry.is_pending(p_namespace text, p_owner text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_owner AND kind = 'prepared';
    RETURN FOUND;
END $$;

-- How the owner differs from what the subject says it is, if it does.
CREATE OR REPLACE FUNCTION name_registry.subject_refusal(
    p_subject name_registry.subject,
    p_owner   name_registry.owners,
    p_state   name_registry.owner_state DEFAULT 'current'
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE
        WHEN name_registry.is_pending(p_owner.namespace, p_owner.owner) THEN
            name_registry.answer('pending')
        WHEN p_subject.new_kind IS NOT NULL THEN
            CASE WHEN p_owner.version IS NOT NULL THEN name_registry.answer('owner_exists') END
        WHEN p_owner.version IS NULL OR p_owner.state IN ('moved', 'erased') THEN
            name_registry.answer('unknown_owner')
        WHEN p_owner.state <> p_state THEN
            name_registry.answer(CASE p_state WHEN 'current' THEN 'released' ELSE 'not_released' END)
        WHEN p_owner.version <> p_subject.expected_version THEN
            name_registry.answer('stale_version', p_numbers => ARRAY[p_owner.version])
    END;
END $$;

-- Everything that can stop a creation or a rename. Call it with the name locked.
CREATE OR REPLACE FUNCTION name_registry.naming_refusal(
    p_rules    name_registry.rules,
    p_subject  name_registry.subject,
    p_owner    name_registry.owners,
    p_wanted   name_registry.wanted,
    p_now      timestamptz,
    p_as_staff boolean DEFAULT false
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := name_registry.subject_refusal(p_subject, p_owner);
BEGIN
    RETURN CASE
        WHEN p_wanted.form = 'invalid' THEN name_registry.answer('invalid')
        WHEN v_reply.outcome IS NOT NULL THEN v_reply
        WHEN p_owner.name = p_wanted.name THEN name_registry.answer('unchanged')
        WHEN p_owner.renamed_at + p_rules.cooldown > p_now AND NOT (p_owner.needs_name OR p_as_staff) THEN
            name_registry.answer('cooldown', p_owner.renamed_at + p_rules.cooldown)
        -- Keeping both keys takes nothing from anyone, not even from an imported twin.
        WHEN p_owner.name_key = p_wanted.name_key AND p_owner.look_key = p_wanted.look_key THEN NULL
        ELSE name_registry.obstacle(
            p_owner.namespace, p_subject.actor, p_owner.owner, p_wanted, p_now, p_as_staff
        )
    END;
END $$;
