-- The life of an import: staging, planned, applying, and done or abandoning. A namespace has one
-- unfinished job. Every step runs at READ COMMITTED, to see what the writers that it waited for did.

CREATE OR REPLACE FUNCTION helper.exclude_writers(p_namespace text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_wait      integer := helper.wait_left();
    v_since     timestamptz := clock_timestamp();
BEGIN
    PERFORM FROM name_registry.close_gates(v_namespace, v_wait);
    PERFORM helper.spend_wait(v_since);
END $$;

CREATE OR REPLACE FUNCTION helper.set_state(
    p_namespace text,
    p_state     name_registry.namespace_state,
    p_successor text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_open_to text;
BEGIN
    PERFORM helper.exclude_writers(p_namespace);

    UPDATE name_registry.namespaces SET state = p_state, successor = p_successor
    WHERE namespace = p_namespace
    RETURNING CASE WHEN state = 'open' THEN key_scheme END INTO v_open_to;

    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.gates SET open_to = v_open_to WHERE namespace = p_namespace AND gate = v_gate;
    END LOOP;
END $$;

-- How a step starts. Returns the job's row, locked, so that two operators take turns.
CREATE OR REPLACE FUNCTION helper.lock_job(p_namespace text, p_job text, p_wait integer)
RETURNS name_registry.imports LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job FOR UPDATE;
    RETURN j;
END $$;

CREATE OR REPLACE FUNCTION helper.wrong_stage(j name_registry.imports)
RETURNS name_registry.reply LANGUAGE sql STABLE AS $$
    SELECT helper.answer('wrong_stage', p_texts => ARRAY[j.stage::text])
$$;

-- Why a job into `p_target` may not use this namespace, if it may not.
CREATE OR REPLACE FUNCTION helper.import_obstacle(p_namespace text, p_target text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n       name_registry.namespaces;
    v_other text;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    SELECT label INTO v_other FROM name_registry.imports
    WHERE namespace = p_namespace AND stage <> 'done' AND job IS DISTINCT FROM p_job;

    RETURN CASE
        WHEN n.namespace IS NULL THEN helper.answer('unknown_source', p_texts => ARRAY[p_namespace])
        WHEN n.state = 'merged' THEN helper.answer('merged', p_texts => ARRAY[n.successor])
        WHEN v_other IS NOT NULL THEN helper.answer('other_job', p_texts => ARRAY[p_namespace, v_other])
        WHEN n.state = 'paused' AND n.successor <> p_target THEN helper.answer('paused')
    END;
END $$;

-- Deletes staged rows that belong to no job: those of a plan that was replaced or given up, even
-- if its planner went on copying.
CREATE OR REPLACE FUNCTION helper.delete_orphan_rows(p_namespace text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_jobs text[] := ARRAY(SELECT job FROM name_registry.imports WHERE namespace = p_namespace);
BEGIN
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job <> ALL (v_jobs);
END $$;

-- The job's namespaces, in lock order.
CREATE OR REPLACE FUNCTION helper.namespaces_of_job(j name_registry.imports)
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(n ORDER BY n COLLATE "C") FROM unnest(j.namespace || j.sources) AS n
$$;

CREATE OR REPLACE FUNCTION helper.id_clashes(j name_registry.imports)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_count bigint;
BEGIN
    SELECT count(*) INTO v_count FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND is_reported AND id_conflict = 'clash';
    RETURN CASE WHEN v_count > 0 THEN helper.answer('id_clashes', p_numbers => ARRAY[v_count]) END;
END $$;

-- Ends the job's pauses. Its sources get the state given.
CREATE OR REPLACE FUNCTION helper.end_pauses(j name_registry.imports, p_sources name_registry.namespace_state)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
BEGIN
    FOREACH v_namespace IN ARRAY helper.namespaces_of_job(j) LOOP
        PERFORM FROM name_registry.namespaces
        WHERE namespace = v_namespace AND state = 'paused' AND successor = j.namespace;
        CONTINUE WHEN NOT FOUND;

        IF v_namespace = j.namespace OR p_sources = 'open' THEN
            PERFORM helper.set_state(v_namespace, 'open', NULL);
        ELSE
            PERFORM helper.set_state(v_namespace, p_sources, j.namespace);
        END IF;
    END LOOP;
END $$;

-- These namespaces and all that were merged into them, which is where their requests can come from.
CREATE OR REPLACE FUNCTION helper.with_predecessors(p_namespaces text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_earlier text[] := p_namespaces;
BEGIN
    WHILE v_earlier <> '{}' LOOP
        v_earlier := ARRAY(
            SELECT namespace FROM name_registry.namespaces WHERE state = 'merged' AND successor = ANY (v_earlier)
        );
        p_namespaces := p_namespaces || v_earlier;
    END LOOP;
    RETURN p_namespaces;
END $$;
