-- The life of an import: staging, planned, applying, and done or abandoning. A namespace has one
-- unfinished job. Every step runs at READ COMMITTED, to see what the writers that it waited for did.

-- The job's row, locked, so that two operators take turns.
CREATE OR REPLACE FUNCTION name_registry.lock_job(p_namespace text, p_job text)
RETURNS name_registry.imports LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job FOR UPDATE;
    RETURN j;
END $$;

CREATE OR REPLACE FUNCTION name_registry.wrong_stage(j name_registry.imports)
RETURNS name_registry.reply LANGUAGE sql STABLE AS $$
    SELECT name_registry.answer('wrong_stage', p_texts => ARRAY[j.stage::text])
$$;

-- Why a job into `p_target` may not use this namespace, if it may not.
CREATE OR REPLACE FUNCTION name_registry.import_obstacle(p_namespace text, p_target text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n       name_registry.namespaces;
    v_other text;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    SELECT label INTO v_other FROM name_registry.imports
    WHERE namespace = p_namespace AND stage <> 'done' AND job IS DISTINCT FROM p_job;

    RETURN CASE
        WHEN n.namespace IS NULL THEN name_registry.answer('unknown_source', p_texts => ARRAY[p_namespace])
        WHEN n.state = 'merged' THEN name_registry.answer('merged', p_texts => ARRAY[n.successor])
        WHEN v_other IS NOT NULL THEN name_registry.answer('other_job', p_texts => ARRAY[p_namespace, v_other])
        WHEN n.state = 'paused' AND n.successor <> p_target THEN name_registry.answer('paused')
    END;
END $$;

-- Deletes staged rows that belong to no job: those of a plan that was replaced or given up, even
-- if its planner went on copying.
CREATE OR REPLACE FUNCTION name_registry.delete_orphan_rows(p_namespace text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_jobs text[] := ARRAY(SELECT job FROM name_registry.imports WHERE namespace = p_namespace);
BEGIN
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job <> ALL (v_jobs);
END $$;

-- Starts a job, or starts its plan again, and returns its id. Once it is being applied this is a
-- replay.
CREATE OR REPLACE FUNCTION name_registry.import_open(
    p_namespace  text,
    p_label      text,
    p_key_scheme text,
    p_sources    text[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_job    text := gen_random_uuid();
    v_reply  name_registry.reply;
    v_source text;
BEGIN
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label FOR UPDATE;
    IF j.sources <> p_sources THEN
        RETURN name_registry.answer('other_sources');
    ELSIF j.stage IN ('applying', 'done') THEN
        RETURN name_registry.answer('replayed', p_texts => ARRAY[j.job]);
    ELSIF j.stage = 'abandoning' THEN
        RETURN name_registry.wrong_stage(j);
    END IF;

    FOREACH v_source IN ARRAY p_sources LOOP
        v_reply := coalesce(v_reply, name_registry.import_obstacle(v_source, p_namespace, j.job));
    END LOOP;
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    PERFORM name_registry.ensure_namespace(p_namespace, p_key_scheme);
    PERFORM name_registry.exclude_writers(p_namespace);
    v_reply := name_registry.closure(p_namespace, p_key_scheme);
    IF v_reply.outcome IS DISTINCT FROM 'key_mismatch' THEN
        v_reply := name_registry.import_obstacle(p_namespace, p_namespace, j.job);
    END IF;
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label;
    IF FOUND THEN
        DELETE FROM name_registry.claims WHERE namespace = p_namespace AND name_key > '' AND copied_by = j.job;
    END IF;
    PERFORM name_registry.delete_orphan_rows(p_namespace);
    INSERT INTO name_registry.imports (namespace, job, label, stage, sources)
    VALUES (p_namespace, v_job, p_label, 'staging', p_sources);

    -- Every old name looks free in an empty namespace, so it closes at once.
    PERFORM FROM name_registry.owners WHERE namespace = p_namespace LIMIT 1;
    IF NOT FOUND THEN
        PERFORM name_registry.set_state(p_namespace, 'paused', p_namespace);
    END IF;
    RETURN name_registry.answer('applied', p_texts => ARRAY[v_job]);
END $$;

-- The job's namespaces, in lock order.
CREATE OR REPLACE FUNCTION name_registry.namespaces_of_job(j name_registry.imports)
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(n ORDER BY n COLLATE "C") FROM unnest(j.namespace || j.sources) AS n
$$;

CREATE OR REPLACE FUNCTION name_registry.id_clashes(j name_registry.imports)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_count bigint;
BEGIN
    SELECT count(*) INTO v_count FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND is_reported AND id_conflict = 'clash';
    RETURN CASE WHEN v_count > 0 THEN name_registry.answer('id_clashes', p_numbers => ARRAY[v_count]) END;
END $$;

-- Pauses what must stand still while the job is applied. Returns the job's stage, the last position
-- planned and the last one staged, which is higher when an earlier attempt died between the two.
CREATE OR REPLACE FUNCTION name_registry.import_begin(
    p_namespace  text,
    p_job        text,
    p_key_scheme text,
    p_sources    text[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j           name_registry.imports := name_registry.lock_job(p_namespace, p_job);
    v_reply     name_registry.reply := name_registry.closure(p_namespace, p_key_scheme);
    v_namespace text;
    v_last      bigint;
BEGIN
    IF j.stage IS NULL OR j.stage IN ('staging', 'abandoning') THEN
        RETURN name_registry.wrong_stage(j);
    ELSIF j.sources <> p_sources THEN
        RETURN name_registry.answer('other_sources');
    ELSIF v_reply.outcome = 'key_mismatch' THEN
        RETURN v_reply;
    END IF;

    IF j.stage = 'planned' THEN
        v_reply := name_registry.id_clashes(j);
        FOREACH v_namespace IN ARRAY name_registry.namespaces_of_job(j) LOOP
            PERFORM name_registry.exclude_writers(v_namespace);
            v_reply := coalesce(v_reply, name_registry.import_obstacle(v_namespace, p_namespace, p_job));
        END LOOP;
        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND generation IS NOT NULL LIMIT 1;
            IF FOUND THEN
                v_reply := coalesce(v_reply, name_registry.answer('pending'));
            END IF;
        END LOOP;
        IF v_reply.outcome IS NOT NULL THEN
            RETURN v_reply;
        END IF;

        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM name_registry.set_state(v_namespace, 'paused', p_namespace);
        END LOOP;
        PERFORM FROM name_registry.imports WHERE namespace = p_namespace AND stage = 'done';
        IF NOT FOUND AND j.sources = '{}' THEN
            PERFORM name_registry.set_state(p_namespace, 'paused', p_namespace);
        END IF;
    END IF;

    SELECT coalesce(max(position), 0) INTO v_last FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job;
    RETURN name_registry.answer('applied', NULL, ARRAY[j.stage::text], ARRAY[j.last_position, v_last]);
END $$;

-- Ends the job's pauses. Its sources get the state given.
CREATE OR REPLACE FUNCTION name_registry.end_pauses(j name_registry.imports, p_sources name_registry.namespace_state)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
BEGIN
    FOREACH v_namespace IN ARRAY name_registry.namespaces_of_job(j) LOOP
        PERFORM FROM name_registry.namespaces
        WHERE namespace = v_namespace AND state = 'paused' AND successor = j.namespace;
        CONTINUE WHEN NOT FOUND;

        IF v_namespace = j.namespace OR p_sources = 'open' THEN
            PERFORM name_registry.set_state(v_namespace, 'open', NULL);
        ELSE
            PERFORM name_registry.set_state(v_namespace, p_sources, j.namespace);
        END IF;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION name_registry.import_finish(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j       name_registry.imports := name_registry.lock_job(p_namespace, p_job);
    v_reply name_registry.reply := name_registry.id_clashes(j);
BEGIN
    IF j.stage = 'done' THEN
        RETURN name_registry.answer('replayed');
    ELSIF j.stage IS DISTINCT FROM 'applying' OR j.settled_through < j.last_position THEN
        RETURN name_registry.wrong_stage(j);
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    -- An owner that was erased while it was being staged must not live on in the report.
    DELETE FROM name_registry.import_rows AS i
    WHERE i.namespace = p_namespace AND i.job = p_job AND (i.peer_owner IS NULL OR i.given_name IS NOT NULL)
      AND 'erased' = (SELECT o.state FROM name_registry.owners AS o
                      WHERE o.namespace = p_namespace AND o.owner = i.owner);

    PERFORM name_registry.end_pauses(j, 'merged');
    UPDATE name_registry.imports SET stage = 'done', done = total WHERE namespace = p_namespace AND job = p_job;
    RETURN name_registry.answer('applied');
END $$;

CREATE OR REPLACE FUNCTION name_registry.import_delete(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports := name_registry.lock_job(p_namespace, p_job);
BEGIN
    IF j.stage IS DISTINCT FROM 'done' THEN
        RETURN name_registry.wrong_stage(j);
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    PERFORM name_registry.delete_orphan_rows(p_namespace);
    RETURN name_registry.answer('applied');
END $$;
