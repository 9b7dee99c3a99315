-- Every change goes through here: it saves the owner's next version and its step of history.
-- `p_wanted` is the name that the owner has afterwards or, when it is released, keeps for a restore.
CREATE FUNCTION helper.write_change(
    p_before     helper.owner,
    p_kind       name_registry.change_kind,
    p_wanted     helper.wanted,
    p_actor      text,
    p_reason     text DEFAULT NULL,
    p_peer       helper.owner DEFAULT NULL,
    p_generation uuid DEFAULT NULL,
    p_state      name_registry.owner_state DEFAULT 'current',
    -- The player chose the name, which starts the cooldown unless it is the owner's first.
    p_is_chosen  boolean DEFAULT false
) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    v_namespace  text COLLATE "C" := p_before.namespace;
    v_version    bigint := coalesce(greatest(p_before.version, p_peer.version), 0) + 1;
    -- The clock is read after every check, so that the change which freed this name has an earlier time.
    v_now        timestamptz := greatest(clock_timestamp(), p_before.changed_at + interval '1 microsecond');
    -- For an owner that arrives, the peer is the owner as it was until now.
    v_self       helper.owner := CASE WHEN p_kind = ANY ('{moved_in, imported, merged}') THEN p_peer ELSE p_before END;
    v_renamed_at timestamptz := CASE WHEN p_is_chosen AND 'unnamed' <> ALL (v_self.claim_kinds) THEN v_now ELSE v_self.renamed_at END;
    v_needs_name boolean := p_wanted.form IS NOT DISTINCT FROM 'placeholder';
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
        SET version = v_version, changed_at = v_now, renamed_at = v_renamed_at, state = p_state, needs_name = v_needs_name,
            name = p_wanted.name, name_key = p_wanted.name_key, look_key = p_wanted.look_key
        WHERE namespace = v_namespace AND owner = p_before.owner;
    END IF;

    -- Delete the owner's claims that this change ends.
    IF cardinality(p_before.claim_kinds) > 0 THEN
        DELETE FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = p_before.owner AND CASE
            WHEN kind IN ('reserved', 'prepared') THEN true
            WHEN helper.is_left(kind) THEN p_state = 'current'
                AND (name_key = p_wanted.name_key OR (kind = 'vacated' AND p_before.state = 'released' AND name_key = p_before.name_key))
            WHEN kind IN ('barred', 'shown') THEN p_state = 'moved'
            WHEN helper.goes_with_placeholder(kind) THEN NOT v_needs_name
        END;
    END IF;

    IF p_state = 'current' AND p_generation IS NULL
        AND (p_before.state = 'current' OR (p_kind = ANY ('{imported, merged}') AND p_peer.name_key IS NOT NULL))
    THEN
        PERFORM FROM name_registry.global_namespaces WHERE namespace = v_namespace;
        IF FOUND THEN
            p_generation := helper.keep_shown_name(p_before, helper.name_of(v_self), p_wanted, v_now);
        END IF;
    END IF;

    IF p_kind <> ALL ('{created, renamed}') THEN
        -- An owner that gets a placeholder has lost its name, unless it sold the name. A transfer brings that right
        -- along by itself.
        IF v_needs_name AND NOT v_self.needs_name AND v_self.name_key IS NOT NULL AND p_kind <> 'moved_in' THEN
            PERFORM helper.attach_right(v_namespace, p_before.owner, helper.loss_of(v_self, v_namespace, p_before.owner));
        END IF;
        IF p_state <> 'current' THEN
            p_wanted := NULL;
            v_needs_name := false;
        END IF;
        -- A released owner keeps a name for its restore, but does not have the name, so the change must not show it
        -- leaving that name.
        IF p_before.state = 'released' THEN
            p_before.name_key := NULL;
        END IF;
        -- An owner that arrives had no name here, so the change shows its peer's name as the old name. An erasure shows
        -- no old name.
        IF p_kind IN ('moved_in', 'imported', 'merged', 'erased') THEN
            p_before.name := p_peer.name;
            p_before.name_key := p_peer.name_key;
        END IF;
    END IF;

    INSERT INTO name_registry.changes (
        namespace, owner, version, kind, old_name, new_name, needs_name,
        actor, reason, peer_namespace, peer_owner, changed_at, old_key, new_key, generation
    ) VALUES (
        v_namespace, p_before.owner, v_version, p_kind, p_before.name, p_wanted.name, v_needs_name,
        p_actor, p_reason, p_peer.namespace, p_peer.owner, v_now, p_before.name_key, p_wanted.name_key, p_generation
    );
    RETURN ROW(
        v_namespace, p_before.owner, v_version, p_kind, p_before.name, p_wanted.name, v_needs_name,
        p_actor, p_reason, helper.as_peer(p_peer.namespace, p_peer.owner), v_now
    )::helper.change;
END $$;

-- A player's creation or rename, after every check has passed. `p_rights` are those that the judge saw.
CREATE FUNCTION helper.take_name(
    p_subject    helper.subject,
    p_before     helper.owner,
    p_wanted     helper.wanted,
    p_rights     helper.right[],
    p_hold       helper.hold_rule,
    p_cooldown   interval,
    p_generation uuid DEFAULT NULL
) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    v_change helper.change := helper.write_change(
        p_before, CASE WHEN p_before.version IS NULL THEN 'created'::name_registry.change_kind ELSE 'renamed' END,
        p_wanted, p_subject.actor, p_subject.reason, p_generation => p_generation, p_is_chosen => p_before.version IS NOT NULL
    );
BEGIN
    IF p_rights IS NOT NULL THEN
        PERFORM helper.use_up(p_rights, p_subject.actor);
    END IF;
    IF p_hold.length IS NOT NULL AND p_before.name_key <> p_wanted.name_key THEN
        PERFORM helper.hold_old_name(p_before, 'former', p_hold, p_subject.account);
    END IF;
    IF p_cooldown IS NOT NULL AND p_before.version IS NOT NULL THEN
        PERFORM helper.outlast_cooldown(p_before, v_change, p_cooldown);
    END IF;
    RETURN v_change;
END $$;
