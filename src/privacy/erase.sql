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

-- Blanks what one namespace knows of an owner, and tells the outbox. Call it with the owner locked.
CREATE OR REPLACE FUNCTION helper.blank_owner(p_namespace text, p_owner text, p_actors text[])
RETURNS name_registry.change[] LANGUAGE plpgsql AS $$
DECLARE
    v_owner name_registry.owners := helper.owner_row(p_namespace, p_owner);
    v_actor text;
    v_hold  name_registry.claims;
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
        v_next := p_namespace;
        LOOP
            SELECT successor INTO v_next FROM name_registry.namespaces WHERE namespace = v_next AND state = 'merged';
            EXIT WHEN NOT FOUND;
            DELETE FROM name_registry.claims
            WHERE namespace = v_next AND actor = v_hold.actor AND kind = v_hold.kind
              AND name = v_hold.name AND owner IS NULL;
        END LOOP;
    END LOOP;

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
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_actor;
    DELETE FROM name_registry.rates WHERE namespace = p_namespace AND actor = p_actor;
END $$;

-- Erases the owners under all their ids, and the account if one is given. Returns the changes.
CREATE OR REPLACE FUNCTION name_registry.erase(
    p_actor      text,
    p_namespaces text[],
    p_owners     text[],
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_homes     text[] := helper.namespaces_of(p_actor);
    v_ids       name_registry.owners[] := helper.lineages(p_namespaces, p_owners);
    v_places    text[] := ARRAY(
        SELECT unnest(v_homes) COLLATE "C" UNION SELECT namespace FROM unnest(v_ids) ORDER BY 1
    );
    v_changes   name_registry.change[] := '{}';
    v_namespace text COLLATE "C";
    v_actors    text[];
    v_wait      integer;
    v_since     timestamptz;
    n           name_registry.namespaces;
    o           name_registry.owners;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    FOREACH v_namespace IN ARRAY v_places LOOP
        SELECT * INTO n FROM name_registry.namespaces WHERE namespace = v_namespace;
        -- An import under way could bring a name back. A merged namespace can still be erased from.
        IF FOUND AND (helper.enter_one_of(v_namespace, n.key_scheme)).outcome = 'paused' THEN
            RETURN helper.answer('paused');
        END IF;
    END LOOP;
    PERFORM helper.lock_subjects(array_agg(namespace), array_agg(actor), array_agg(owner))
    FROM (
        SELECT unnest(v_homes) AS namespace, p_actor AS actor, NULL AS owner
        UNION ALL
        SELECT namespace, NULL, owner FROM unnest(v_ids)
    ) AS subjects;
    -- Numbering and retention write to old changes too, in another order.
    FOREACH v_namespace IN ARRAY v_places LOOP
        v_wait := helper.wait_left();
        v_since := clock_timestamp();
        PERFORM FROM name_registry.lock_outbox(v_namespace, v_wait);
        PERFORM helper.spend_wait(v_since);
    END LOOP;

    IF cardinality(helper.lineages(p_namespaces, p_owners)) > cardinality(v_ids) THEN
        RAISE serialization_failure USING MESSAGE = 'an owner moved while it was being erased';
    END IF;

    FOREACH o IN ARRAY v_ids LOOP
        IF helper.is_pending(o.namespace, o.owner) THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    FOREACH v_namespace IN ARRAY v_homes LOOP
        PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor AND kind = 'prepared';
        IF FOUND THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    FOR i IN 1 .. cardinality(p_owners) LOOP
        IF (helper.owner_row(p_namespaces[i], p_owners[i])).version IS NULL THEN
            RETURN helper.answer('unknown_owner');
        END IF;
    END LOOP;

    v_actors := helper.actors_for(v_ids);
    FOREACH o IN ARRAY v_ids LOOP
        v_changes := v_changes || helper.blank_owner(o.namespace, o.owner, v_actors);
    END LOOP;
    FOREACH v_namespace IN ARRAY v_homes LOOP
        PERFORM helper.blank_account(v_namespace, p_actor);
    END LOOP;
    -- An account that is erased already is in no namespace, so nothing was locked or written.
    PERFORM helper.await_standby_at_commit('');
    RETURN helper.answer('applied', p_changes => v_changes);
END $$;
