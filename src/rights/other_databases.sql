-- The rights that wait for a world in another database. They never lapse.

CREATE TYPE helper.world AS (id text, grace interval);

-- Keeps a name for an owner until a world's verdict, and ends the write. For a departure it is the name that the owner has.
CREATE FUNCTION helper.prepare_name(
    p_namespace   text,
    p_subject     helper.subject,
    p_request     helper.request,
    p_wanted      helper.wanted,
    p_world       helper.world,
    p_destination helper.peer DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_namespace  text COLLATE "C" := p_namespace;
    v_now        timestamptz := clock_timestamp();
    v_due_at     timestamptz := v_now + p_world.grace;
    -- Never a reservation's id, because a failover can bring back a reservation whose generation a world has revoked.
    v_generation uuid := gen_random_uuid();
BEGIN
    DELETE FROM name_registry.claims
    WHERE namespace = v_namespace AND actor = p_subject.actor AND kind = 'reserved' AND (name_key = p_wanted.name_key) IS TRUE;
    -- Even a reservation that has lapsed is deleted, so that it cannot come back if the clock is set back.
    DELETE FROM name_registry.claims
    WHERE namespace = v_namespace AND owner = p_subject.owner AND (kind = 'reserved' AND new_kind IS NULL) IS TRUE;

    INSERT INTO name_registry.claims (
        namespace, id, kind, name, name_key, look_key, actor, owner, new_kind, since, ends_at,
        world, hold_account, reason, destination, destination_owner
    ) VALUES (
        v_namespace, v_generation, 'prepared', p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_subject.actor, p_subject.owner, p_subject.new_kind, v_now, v_due_at,
        p_world.id, p_subject.account, p_subject.reason, p_destination.namespace, p_destination.owner
    );
    IF p_destination.namespace IS NULL THEN
        INSERT INTO name_registry.global_namespaces VALUES (v_namespace) ON CONFLICT DO NOTHING;
    END IF;
    RETURN helper.end_write(v_namespace, p_request, p_subject.owner, p_claim => v_generation, p_ends_at => v_due_at);
END $$;

-- For a change in a global namespace that no world has admitted. The owner's world goes on showing the old name until
-- it heeds the notice, so a claim keeps that name unavailable. Returns the claim's id, or null if no world needs to be
-- told.
CREATE FUNCTION helper.keep_shown_name(p_before helper.owner, p_shown helper.wanted, p_wanted helper.wanted, p_now timestamptz)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
    v_id        uuid := gen_random_uuid();
    -- In a swap, an owner can have no name for a moment.
    v_old       helper.wanted := CASE WHEN p_shown.name IS NULL THEN p_wanted ELSE p_shown END;
    v_earlier   uuid[];
BEGIN
    -- An owner lives in this database if it was named in a transaction here and never through a world. It needs no
    -- notice.
    PERFORM FROM name_registry.changes WHERE namespace = v_namespace AND owner = p_before.owner
    HAVING bool_or(kind = 'created' AND NOT needs_name) AND count(generation) = 0;
    IF FOUND OR p_shown.name = p_wanted.name THEN
        RETURN NULL;
    END IF;

    v_earlier := ARRAY(
        SELECT id FROM unnest(
            helper.claims_of(p_before, '{shown}') || helper.rights_on_keys(v_namespace, 'name', p_wanted.name_key, p_wanted.look_key)
        ) WHERE kind = 'shown'
    );
    INSERT INTO name_registry.claims (namespace, id, kind, name, name_key, look_key, owner, since, waits_for)
    VALUES (v_namespace, v_id, 'shown', v_old.name, v_old.name_key, v_old.look_key, p_before.owner, p_now, v_earlier);
    RETURN v_id;
END $$;
