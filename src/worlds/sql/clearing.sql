-- Taking a group out of a database, after a move or in a wipe.

-- Takes a page of a namespace's owners that have had an id outside the namespace's group. Each owner gets a passport,
-- which links its ids from now on. After a wipe anyone can get those ids, so a wipe also removes them from the history
-- of other namespaces. Returns the last owner, or null if there was none.
CREATE FUNCTION routine.move_untie(
    p_namespace text,
    p_after     text,
    p_limit     integer,
    p_deadline  timestamptz,
    OUT hitch   helper.hitch,
    OUT value   text
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_group     text[] := helper.group_of(p_namespace);
    m           record := helper.move_of(p_namespace);
    v_namespace text COLLATE "C";
    v_owner     text;
BEGIN
    FOR v_namespace, v_owner, value IN
        SELECT namespace, owner, peer_owner FROM name_registry.changes
        WHERE peer_namespace = p_namespace AND peer_owner > p_after AND namespace <> ALL (v_group)
        ORDER BY peer_owner FETCH FIRST p_limit ROWS WITH TIES
    LOOP
        IF (helper.passport_at(v_namespace, v_owner) = helper.passport_at(p_namespace, value)) IS NOT TRUE THEN
            PERFORM helper.issue_passport(v_namespace, v_owner);
        END IF;
        CONTINUE WHEN m.stage <> 'clearing' OR m.destination IS NOT NULL;
        PERFORM FROM routine.lock_outbox(v_namespace, p_deadline);
        UPDATE name_registry.changes SET peer_namespace = NULL, peer_owner = NULL
        WHERE namespace = v_namespace AND owner = v_owner AND (peer_namespace = p_namespace AND peer_owner = value) IS TRUE;
    END LOOP;
END $$;

-- No position is ever used twice. So a reader with an earlier position finds a gap, and the old marks of its effects do
-- no harm.
CREATE FUNCTION helper.close_outbox(p_namespace text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    UPDATE name_registry.namespaces SET last_position = last_position + 1, dropped_through = last_position + 1
    WHERE namespace = v_namespace AND last_position > 0;
END $$;

CREATE FUNCTION helper.count_hitch(p_namespace text, p_names bigint) RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    v_names bigint;
BEGIN
    SELECT count(*) INTO v_names FROM name_registry.owners WHERE namespace = p_namespace AND state = 'current';
    RETURN CASE WHEN v_names <> p_names THEN helper.problem_with('other_count', p_names => v_names) END;
END $$;

-- Closes a group so that it can be cleared, if its namespace has exactly `p_names` names. It also succeeds if that was
-- done before. Returns the group.
CREATE FUNCTION routine.wipe_begin(p_namespace text, p_key_scheme text, p_names bigint, p_revision integer, p_deadline timestamptz)
RETURNS TABLE (hitch helper.hitch, value text) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    m           record := helper.move_of(p_namespace);
    v_is_begun  boolean := m.stage IS NOT DISTINCT FROM 'clearing';
    v_copy_id   uuid := gen_random_uuid();
    v_group     text[] := helper.group_of(p_namespace);
    v_refusal   helper.verdict;
    v_namespace text COLLATE "C";
BEGIN
    -- The names are also counted before the locks, so that players notice nothing if the operator named the wrong
    -- world.
    hitch := coalesce(helper.release_hitch(p_revision), CASE WHEN NOT v_is_begun THEN helper.count_hitch(p_namespace, p_names) END);
    IF hitch.problem IS NULL AND NOT v_is_begun THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        p_deadline := helper.renewed(p_deadline);
        v_group := helper.lock_group(p_namespace, p_deadline);
        v_refusal := helper.state_refusal(p_namespace, NULL);
        hitch := coalesce(
            helper.as_hitch(CASE
                WHEN (helper.move_of(p_namespace)).stage IN ('leaving', 'clearing') THEN helper.answer('moving')
                WHEN v_refusal.outcome = 'merged' THEN v_refusal
            END),
            helper.unfinished_hitch(v_group), helper.count_hitch(p_namespace, p_names)
        );

        -- If a move has left rows in its source, the wipe only deletes them, so that this database still says where the
        -- namespace went.
        IF (helper.move_of(p_namespace)).stage = 'left' THEN
            PERFORM helper.enter_stage_together(v_group, 'clearing', p_deadline);
            v_group := '{}';
        END IF;
        UPDATE name_registry.namespaces SET key_scheme = p_key_scheme WHERE namespace = p_namespace;
        FOREACH v_namespace IN ARRAY v_group LOOP
            PERFORM helper.close_outbox(v_namespace);
            m := helper.move_of(NULL);
            m.namespace := v_namespace;
            m.copy_id := v_copy_id;
            m.attempt := 0;
            PERFORM helper.enter_stage(m, 'clearing', p_deadline);
        END LOOP;
    END IF;
    RETURN QUERY SELECT hitch, member FROM unnest(helper.group_of(p_namespace)) AS member;
END $$;

-- The row of a namespace that has moved stays, to say where it went. The row of a wiped namespace is deleted, unless
-- its outbox was ever read.
CREATE FUNCTION helper.end_clearing(m name_registry.moves, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := m.namespace;
    v_hash      bigint := helper.namespace_hash(m.namespace);
BEGIN
    DELETE FROM name_registry.write_locks WHERE namespace_hash = v_hash AND namespace = v_namespace;
    UPDATE name_registry.namespaces SET state = 'open', successor = NULL WHERE namespace = v_namespace;
    IF m.destination IS NOT NULL THEN
        PERFORM helper.enter_stage(m, 'gone', p_deadline);
        RETURN;
    END IF;

    DELETE FROM name_registry.moves WHERE namespace = v_namespace;
    PERFORM helper.update_gates(v_namespace, p_deadline);
    DELETE FROM name_registry.namespaces WHERE namespace = v_namespace AND last_position = 0;
    IF FOUND THEN
        FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
            DELETE FROM name_registry.write_gates WHERE namespace = v_namespace AND gate = v_gate;
        END LOOP;
    END IF;
END $$;

CREATE FUNCTION routine.clearing_size(p_namespace text, p_deadline timestamptz, OUT hitch helper.hitch, OUT value bigint)
LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    value := helper.count_rows(helper.group_of(p_namespace), '{moved, unguarded}');
END $$;

-- Deletes a page of a group that is being cleared, and returns how many rows the page had. Once all rows are gone, it
-- ends the clearing and returns null.
CREATE FUNCTION routine.clear_page(p_namespace text, p_limit integer, p_deadline timestamptz, OUT hitch helper.hitch, OUT value bigint)
LANGUAGE plpgsql SET DateStyle = 'ISO' AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_group     text[] := helper.group_of(p_namespace);
    v_namespace text;
    m           record;
    v           record;
BEGIN
    FOREACH v_namespace IN ARRAY v_group LOOP
        CONTINUE WHEN (helper.move_of(v_namespace)).part IS NULL;
        m := helper.locked_move(v_namespace);
        CONTINUE WHEN (m.stage = 'clearing' AND m.part IS NOT NULL) IS NOT TRUE;
        v := helper.page_at(v_namespace, ROW(m.part, m.after_key), p_limit);
        value := 0;
        IF ((helper.parts())[m.part]).share IN ('moved', 'unguarded') THEN
            EXECUTE 'DELETE FROM ' || v.rows USING v_namespace;
            GET DIAGNOSTICS value = ROW_COUNT;
        END IF;
        PERFORM helper.save_place(v_namespace, v.next, value);
        RETURN;
    END LOOP;

    IF (helper.move_of(p_namespace)).stage = 'clearing' THEN
        FOREACH v_namespace IN ARRAY helper.lock_group(p_namespace, p_deadline) LOOP
            m := helper.move_of(v_namespace);
            PERFORM helper.end_clearing(m, p_deadline) WHERE m.stage = 'clearing' AND m.part IS NULL;
        END LOOP;
    END IF;
END $$;
