-- Every change goes through here: it saves the owner's next version and its step of history.
-- `p_wanted` is the name that the owner has afterwards or, when it is released, keeps for a restore.
CREATE OR REPLACE FUNCTION helper.write_change(
    p_before     name_registry.owners,
    p_kind       name_registry.change_kind,
    p_wanted     name_registry.wanted,
    p_actor      text,
    p_reason     text DEFAULT NULL,
    p_peer       name_registry.owners DEFAULT NULL,
    p_generation uuid DEFAULT NULL,
    p_state      name_registry.owner_state DEFAULT 'current',
    -- The player chose the name, which starts the cooldown.
    p_is_chosen  boolean DEFAULT false
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    -- On Citus, an INSERT must give the namespace as a plain variable with this collation.
    v_namespace  text COLLATE "C" := p_before.namespace;
    v_version    bigint := coalesce(greatest(p_before.version, p_peer.version), 0) + 1;
    -- Read after every check, so that whoever freed this name has an earlier time.
    v_now        timestamptz := greatest(clock_timestamp(), p_before.changed_at + interval '1 microsecond');
    v_renamed_at timestamptz :=
        CASE WHEN p_kind = 'renamed' OR p_is_chosen THEN v_now ELSE greatest(p_before.renamed_at, p_peer.renamed_at) END;
    v_needs_name boolean := p_wanted.form IS NOT DISTINCT FROM 'placeholder';
    v_stays_released boolean;
    v_change     name_registry.change;
BEGIN
    IF p_before.version IS NULL THEN
        INSERT INTO name_registry.owners (
            namespace, owner, version, changed_at, renamed_at, state, needs_name, name, name_key, look_key
        ) VALUES (
            v_namespace, p_before.owner, v_version, v_now, v_renamed_at, p_state, v_needs_name,
            p_wanted.name, p_wanted.name_key, p_wanted.look_key
        );
    ELSE
        UPDATE name_registry.owners
        SET version = v_version, changed_at = v_now, renamed_at = v_renamed_at,
            state = p_state, needs_name = v_needs_name,
            name = p_wanted.name, name_key = p_wanted.name_key, look_key = p_wanted.look_key
        WHERE namespace = v_namespace AND owner = p_before.owner;
    END IF;

    IF p_state <> 'current' THEN
        p_wanted := NULL;
        v_needs_name := false;
    END IF;
    -- A released owner keeps a name for its restore, but cannot leave it.
    IF p_before.state = 'released' THEN
        p_before.name_key := NULL;
        v_stays_released := p_state = 'released';
    END IF;
    -- An owner that arrives had no name here, so its history shows its peer's. An erasure shows none.
    IF p_kind IN ('moved_in', 'imported', 'merged', 'erased') THEN
        p_before.name := p_peer.name;
        p_before.name_key := p_peer.name_key;
    END IF;

    v_change := ROW(
        v_namespace, p_before.owner, v_version, p_kind::text, p_before.name, p_wanted.name, v_needs_name,
        p_actor, p_reason, p_peer.namespace, p_peer.owner, v_now, NULL::bigint
    );
    INSERT INTO name_registry.changes (
        namespace, owner, version, kind, old_name, new_name, needs_name,
        actor, reason, peer_namespace, peer_owner, changed_at, old_key, new_key, generation
    ) VALUES (
        v_namespace, p_before.owner, v_version, p_kind, p_before.name, p_wanted.name, v_needs_name,
        p_actor, p_reason, p_peer.namespace, p_peer.owner, v_now, p_before.name_key, p_wanted.name_key, p_generation
    );

    -- Any change voids the owner's reservation, and ends the hold on the name that it takes. The hold
    -- that waits for a released owner lasts while that stays released, and bars last while it is here.
    -- A name that was sold to it goes on waiting.
    DELETE FROM name_registry.claims
    WHERE namespace = v_namespace AND owner = p_before.owner AND CASE
        WHEN kind = 'former' THEN name_key = p_wanted.name_key
        WHEN kind = 'vacated' THEN v_stays_released IS NOT TRUE
        WHEN kind = 'blocked' THEN p_state = 'moved'
        ELSE kind <> 'promised'
    END;

    RETURN helper.answer('applied', p_changes => ARRAY[v_change]);
END $$;

-- A player's creation or rename, after every check has passed.
CREATE OR REPLACE FUNCTION helper.take_name(
    p_rules      name_registry.rules,
    p_actor      text,
    p_account    text,
    p_before     name_registry.owners,
    p_wanted     name_registry.wanted,
    p_generation uuid DEFAULT NULL
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
BEGIN
    v_reply := helper.write_change(
        p_before,
        CASE WHEN p_before.version IS NULL THEN 'created'::name_registry.change_kind ELSE 'renamed' END,
        p_wanted, p_actor, p_generation => p_generation
    );
    PERFORM helper.use_up_claims(p_before.namespace, p_actor, p_wanted.name_key);
    IF p_rules.hold IS NOT NULL AND p_before.name_key <> p_wanted.name_key THEN
        PERFORM helper.hold_old_name(p_rules, p_account, p_before, 'former');
    END IF;
    RETURN v_reply;
END $$;
