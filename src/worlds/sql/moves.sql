-- Code that the steps of a move and of a wipe share. Each step acts on a group, which is a namespace and all the
-- namespaces that were merged into it. A step that meets a problem returns a `hitch`, and is rolled back.

CREATE TYPE helper.problem AS ENUM (
    'refused', 'newer_release', 'unknown_namespace', 'in_use', 'unfinished_job', 'other_move', 'not_moving', 'incomplete',
    'other_target', 'too_late', 'other_count'
);

-- `worlds/step.rs` reads these.
CREATE TYPE helper.hitch AS (problem helper.problem, refusal helper.verdict, namespace text, job text, database text, names bigint);

CREATE FUNCTION helper.problem_with(
    p_problem   helper.problem,
    p_namespace text DEFAULT NULL,
    p_job       text DEFAULT NULL,
    p_database  text DEFAULT NULL,
    p_names     bigint DEFAULT NULL
) RETURNS helper.hitch LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_problem, NULL, p_namespace, p_job, p_database, p_names)::helper.hitch
$$;

CREATE FUNCTION helper.as_hitch(p_refusal helper.verdict) RETURNS helper.hitch LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_refusal.outcome IS NOT NULL THEN ROW('refused', p_refusal, NULL, NULL, NULL, NULL)::helper.hitch END
$$;

-- A later release may have tables or columns that this one would miss.
CREATE FUNCTION helper.release_hitch(p_revision integer) RETURNS helper.hitch LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.ledger WHERE entry = 'routines' AND revision > p_revision;
    RETURN CASE WHEN FOUND THEN helper.problem_with('newer_release') END;
END $$;

-- An attempt is one pause of a group in its source. The target copies the group as it is during that pause.
CREATE TYPE helper.attempt AS (copy_id uuid, number integer);

-- The namespaces that are moved or wiped together with this one, in lock order.
CREATE FUNCTION helper.group_of(p_namespace text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_copy_id uuid := (helper.move_of(p_namespace)).copy_id;
    v_group   text[];
BEGIN
    SELECT array_agg(namespace) INTO v_group FROM name_registry.moves WHERE copy_id = v_copy_id AND stage NOT IN ('here', 'gone');
    RETURN ARRAY(
        SELECT member FROM unnest(coalesce(v_group, helper.with_predecessors(ARRAY[p_namespace]))) AS member ORDER BY member COLLATE "C"
    );
END $$;

-- Waits for every transaction that writes to the group, whether or not it locks a gate. New writers are kept out until
-- this transaction ends.
CREATE FUNCTION helper.exclude_all_writers(p_group text[], p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
BEGIN
    FOREACH v_namespace IN ARRAY p_group LOOP
        PERFORM helper.exclude_writers(v_namespace, p_deadline);
    END LOOP;
    FOREACH v_namespace IN ARRAY p_group LOOP
        PERFORM FROM routine.lock_namespace(v_namespace, p_deadline);
    END LOOP;
END $$;

-- Finds work in a group that is unfinished, and that could not be finished if the group were closed.
CREATE FUNCTION helper.unfinished_hitch(p_group text[]) RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
    v_label     text;
BEGIN
    SELECT namespace, label INTO v_namespace, v_label FROM name_registry.imports
    WHERE stage <> 'done' AND (namespace = ANY (p_group) OR sources && p_group) LIMIT 1;
    IF FOUND THEN
        RETURN helper.problem_with('unfinished_job', v_namespace, v_label);
    END IF;

    FOREACH v_namespace IN ARRAY p_group LOOP
        PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND kind IN ('prepared', 'shown') LIMIT 1;
        IF FOUND THEN
            RETURN helper.as_hitch(helper.answer('pending'));
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Saves a namespace's row of `moves` at a new stage, and updates the gates. Copying or clearing starts again at the
-- first table.
CREATE FUNCTION helper.enter_stage(m name_registry.moves, p_stage name_registry.move_stage, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := m.namespace;
    -- For a move that is decided, `since` stays the time at which the source gave the namespace up.
    v_since     timestamptz := CASE
        WHEN m.stage IN ('left', 'clearing') AND m.destination IS NOT NULL THEN m.since
        ELSE clock_timestamp()
    END;
BEGIN
    INSERT INTO name_registry.moves (namespace, stage, since, copy_id, other_copy_id, attempt, part, destination, new_namespace)
    VALUES (v_namespace, p_stage, v_since, m.copy_id, m.other_copy_id, m.attempt, 1, m.destination, m.new_namespace)
    ON CONFLICT (namespace) DO UPDATE
    SET stage = excluded.stage, since = excluded.since, copy_id = excluded.copy_id, other_copy_id = excluded.other_copy_id,
        attempt = excluded.attempt, part = 1, after_key = NULL, rows_done = 0,
        destination = excluded.destination, new_namespace = excluded.new_namespace;
    PERFORM helper.update_gates(v_namespace, p_deadline);
END $$;

-- Opens a group that has arrived, or whose move is given up.
CREATE FUNCTION helper.settle_here(p_group text[], p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    m           name_registry.moves;
BEGIN
    FOREACH v_namespace IN ARRAY p_group LOOP
        m := helper.move_of(v_namespace);
        m.other_copy_id := NULL;
        m.destination := NULL;
        m.new_namespace := NULL;
        PERFORM helper.enter_stage(m, 'here', p_deadline);
    END LOOP;
END $$;

CREATE FUNCTION helper.enter_stage_together(p_group text[], p_stage name_registry.move_stage, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.enter_stage(helper.move_of(member), p_stage, p_deadline) FROM unnest(p_group) AS member;
END $$;

-- The other database is about to rely on this commit, so the commit must survive a crash whatever the host's settings
-- are.
CREATE FUNCTION helper.commit_durably(p_namespace text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    PERFORM helper.await_standby_at_commit(p_namespace);
END $$;

-- The start of every step that changes a stage. Returns the group, which nobody else can change now.
CREATE FUNCTION helper.lock_group(p_namespace text, p_deadline timestamptz) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_group text[] := helper.group_of(p_namespace);
BEGIN
    PERFORM helper.exclude_all_writers(v_group, p_deadline);
    IF helper.group_of(p_namespace) <> v_group THEN
        RAISE serialization_failure USING MESSAGE = 'a merge or a move ended while the namespace was being locked';
    END IF;
    PERFORM helper.commit_durably(p_namespace);
    RETURN v_group;
END $$;
