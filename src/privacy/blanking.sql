-- Leaves only the keys of an actor's requests: all of them, or those about one owner.
CREATE OR REPLACE FUNCTION helper.blank_requests(p_namespace text, p_actor text, p_owner text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_registry.requests
    SET fingerprint = NULL, owner = NULL, version = NULL, generation = NULL, moment = NULL, carried = NULL
    WHERE namespace = p_namespace AND actor = p_actor AND (owner = p_owner OR p_owner IS NULL);
END $$;

-- Everyone who has acted for these owners. A merge takes their requests to another of the ids.
CREATE OR REPLACE FUNCTION helper.actors_for(p_owners name_registry.owners[])
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_actors text[] := '{}';
    o        name_registry.owners;
BEGIN
    FOREACH o IN ARRAY p_owners LOOP
        v_actors := v_actors || ARRAY(
            SELECT DISTINCT actor FROM name_registry.changes WHERE namespace = o.namespace AND owner = o.owner
        );
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT unnest(v_actors));
END $$;

-- The namespace that this one was merged into, the one that that was merged into, and so on.
CREATE OR REPLACE FUNCTION helper.successors(p_namespace text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_successors text[] := '{}';
BEGIN
    LOOP
        SELECT successor INTO p_namespace FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'merged';
        EXIT WHEN NOT FOUND;
        v_successors := v_successors || p_namespace;
    END LOOP;
    RETURN v_successors;
END $$;

-- A block that came with a forced rename stays, but its reason is a note about the owner.
CREATE OR REPLACE FUNCTION helper.blank_block_reasons(p_owners name_registry.owners[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_keys      text[] := '{}';
    v_reasons   text[] := '{}';
    v_namespace text;
    v_key       text;
    o           name_registry.owners;
    v           record;
BEGIN
    FOREACH o IN ARRAY p_owners LOOP
        -- Its bars outlast retention, and its history covers blocks from before there were bars.
        FOR v IN
            SELECT name_key, reason FROM name_registry.claims WHERE namespace = o.namespace AND owner = o.owner
            UNION ALL
            SELECT old_key, reason FROM name_registry.changes WHERE namespace = o.namespace AND owner = o.owner
        LOOP
            CONTINUE WHEN v.reason IS NULL;
            v_keys := v_keys || v.name_key;
            v_reasons := v_reasons || v.reason;
        END LOOP;
    END LOOP;
    IF v_reasons = '{}' THEN
        RETURN;
    END IF;

    FOREACH o IN ARRAY p_owners LOOP
        FOREACH v_namespace IN ARRAY o.namespace::text || helper.successors(o.namespace) LOOP
            FOREACH v_key IN ARRAY v_keys LOOP
                UPDATE name_registry.claims SET reason = NULL
                WHERE namespace = v_namespace AND name_key = v_key AND reason = ANY (v_reasons);
            END LOOP;
        END LOOP;
    END LOOP;
END $$;

-- Deletes the records of an owner's holds, and of those on the names that it left.
CREATE OR REPLACE FUNCTION helper.forget_holds(p_namespace text, p_owner text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    r           name_registry.hold_records;
BEGIN
    FOR r IN DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND left_by = p_owner RETURNING * LOOP
        -- Only its end ties the lifting of a sale to the seller.
        FOREACH v_namespace IN ARRAY p_namespace || helper.successors(p_namespace) LOOP
            DELETE FROM name_registry.hold_records
            WHERE namespace = v_namespace AND name_key = r.name_key AND ends_at = r.ends_at;
        END LOOP;
    END LOOP;
    DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND owner = p_owner;
END $$;

-- Blanks what one namespace knows of an owner, and tells the outbox. Call it with the owner locked.
CREATE OR REPLACE FUNCTION helper.blank_owner(p_namespace text, p_owner text, p_actors text[])
RETURNS name_registry.change[] LANGUAGE plpgsql AS $$
DECLARE
    v_owner name_registry.owners := helper.owner_row(p_namespace, p_owner);
    v_actor text;
    v_hold  name_registry.claims;
    v_from  text;
    v_next  text;
    v_job   record;
BEGIN
    FOREACH v_actor IN ARRAY p_actors LOOP
        PERFORM helper.blank_requests(p_namespace, v_actor, p_owner);
    END LOOP;

    UPDATE name_registry.changes
    SET old_name = NULL, old_key = NULL, new_name = NULL, new_key = NULL, actor = NULL, reason = NULL
    WHERE namespace = p_namespace AND owner = p_owner;

    -- A merge copies a hold even when its owner had moved away, and then nothing else links the two.
    FOR v_hold IN DELETE FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_owner RETURNING * LOOP
        v_actor := v_hold.actor;
        v_from := p_namespace;
        FOREACH v_next IN ARRAY helper.successors(p_namespace) LOOP
            v_actor := helper.actor_of_copy(v_from, v_actor);
            v_from := v_next;
            DELETE FROM name_registry.claims
            WHERE namespace = v_next AND actor = v_actor AND kind = v_hold.kind
              AND name = v_hold.name AND owner IS NULL;
        END LOOP;
    END LOOP;

    -- After the claims, so that a lift of one of them has committed its record.
    PERFORM helper.forget_holds(p_namespace, p_owner);

    -- Plans and reports of imports into this namespace, and of merges out of it.
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND owner = p_owner
      AND (peer_owner IS NULL OR given_name IS NOT NULL);
    FOR v_job IN SELECT namespace, job FROM name_registry.imports WHERE p_namespace = ANY (sources) LOOP
        DELETE FROM name_registry.import_rows
        WHERE namespace = v_job.namespace AND job = v_job.job
          AND peer_namespace = p_namespace AND peer_owner = p_owner;
    END LOOP;

    IF v_owner.state <> 'erased' THEN
        RETURN (helper.write_change(v_owner, 'erased', NULL, NULL, p_state => 'erased')).changes;
    END IF;
    RETURN '{}';
END $$;

-- Takes the account out of one namespace. Call it with the actor locked.
CREATE OR REPLACE FUNCTION helper.blank_account(p_namespace text, p_actor text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.blank_requests(p_namespace, p_actor, NULL);
    UPDATE name_registry.changes SET actor = NULL WHERE namespace = p_namespace AND actor = p_actor;
    UPDATE name_registry.claims SET placed_by = NULL
    WHERE namespace = p_namespace AND placed_by = p_actor;
    -- A hold that an owner left goes on for that owner.
    UPDATE name_registry.claims SET actor = helper.nobody(owner)
    WHERE namespace = p_namespace AND actor = p_actor
      AND (kind IN ('former', 'vacated') AND owner IS NOT NULL AND helper.is_for_its_owner(kind, world)) IS TRUE;
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_actor;
    DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND account = p_actor;
    UPDATE name_registry.hold_records SET actor = NULL WHERE namespace = p_namespace AND actor = p_actor;
    DELETE FROM name_registry.rates WHERE namespace = p_namespace AND actor = p_actor;
END $$;
