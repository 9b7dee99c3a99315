-- The stages of a job are staging, planned, applying, and then done or abandoning. A namespace can have one unfinished
-- job at a time. Every step runs at READ COMMITTED, so that it sees the work of the writers that it waited for.

CREATE TYPE helper.snag AS ENUM (
    'refused', 'unknown_job', 'wrong_stage', 'other_job', 'other_sources', 'other_input', 'unknown_source',
    'id_clashes', 'too_few_placeholders', 'impossible_decision'
);

-- Why a step did nothing. A step that succeeds returns none. `import/step.rs` reads these.
CREATE TYPE helper.stop AS (
    snag      helper.snag,
    refusal   helper.verdict,
    stage     name_registry.import_stage,
    namespace text COLLATE "C",
    label     text,
    clashes   bigint,
    lacking   bigint
);

CREATE FUNCTION helper.stopped(
    p_snag      helper.snag,
    p_stage     name_registry.import_stage DEFAULT NULL,
    p_namespace text DEFAULT NULL,
    p_label     text DEFAULT NULL,
    p_clashes   bigint DEFAULT NULL,
    p_lacking   bigint DEFAULT NULL
) RETURNS helper.stop LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_snag, NULL, p_stage, p_namespace, p_label, p_clashes, p_lacking)::helper.stop
$$;

CREATE FUNCTION helper.refused(p_refusal helper.verdict) RETURNS helper.stop LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_refusal.outcome IS NOT NULL THEN ROW('refused', p_refusal, NULL, NULL, NULL, NULL, NULL)::helper.stop END
$$;

-- Null if the job is at one of these stages.
CREATE FUNCTION helper.stage_stop(p_stage name_registry.import_stage, p_allowed name_registry.import_stage[])
RETURNS helper.stop LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_stage IS NULL THEN helper.stopped('unknown_job')
        WHEN p_stage <> ALL (p_allowed) THEN helper.stopped('wrong_stage', p_stage)
    END
$$;

-- Where a step that goes through the sources continues.
CREATE TYPE helper.source_cursor AS (source text, after text);

CREATE FUNCTION helper.exclude_writers(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    PERFORM FROM routine.close_gates(v_namespace, p_deadline);
    PERFORM helper.keep_deadline(p_deadline);
END $$;

CREATE FUNCTION helper.update_gates(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    PERFORM helper.exclude_writers(v_namespace, p_deadline);
    PERFORM FROM routine.mark_gates(v_namespace, p_deadline);
END $$;

CREATE FUNCTION helper.set_state(p_namespace text, p_state name_registry.namespace_state, p_successor text, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- The gates come before the namespace's row in the order of locks.
    PERFORM helper.exclude_writers(p_namespace, p_deadline);
    UPDATE name_registry.namespaces SET state = p_state, successor = p_successor WHERE namespace = p_namespace;
    PERFORM helper.update_gates(p_namespace, p_deadline);
END $$;

-- Pauses the job's target or one of its sources.
CREATE FUNCTION helper.pause_for_job(p_namespace text, p_target text, p_job text, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    PERFORM helper.set_state(p_namespace, 'paused', p_target, p_deadline);
    UPDATE name_registry.imports SET paused_at = v_now WHERE namespace = p_target AND job = p_job AND paused_at IS NULL;
END $$;

-- How a step starts. Returns the job's row, locked, so that two operators take turns.
CREATE FUNCTION helper.lock_job(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS name_registry.imports LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job FOR UPDATE;
    PERFORM helper.keep_deadline(p_deadline);
    RETURN j;
END $$;

-- Why a job into `p_target` may not use this namespace, if it may not.
CREATE FUNCTION helper.namespace_stop(p_namespace text, p_target text, p_job text) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    n       name_registry.namespaces;
    v_other text;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    SELECT label INTO v_other FROM name_registry.imports
    WHERE namespace = p_namespace AND stage <> 'done' AND job IS DISTINCT FROM p_job;

    RETURN coalesce(helper.refused(helper.move_refusal(p_namespace)), CASE
        WHEN n.namespace IS NULL THEN helper.stopped('unknown_source', p_namespace => p_namespace)
        WHEN n.state = 'merged' THEN helper.refused(helper.answer('merged', p_successor => n.successor))
        WHEN v_other IS NOT NULL THEN helper.stopped('other_job', p_namespace => p_namespace, p_label => v_other)
        WHEN n.state = 'paused' AND n.successor <> p_target THEN helper.refused(helper.answer('paused'))
    END);
END $$;

CREATE FUNCTION helper.key_scheme_stop(p_namespace text, p_key_scheme text) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    v_refusal helper.verdict := helper.state_refusal(p_namespace, p_key_scheme);
BEGIN
    RETURN CASE WHEN v_refusal.outcome = 'key_mismatch' THEN helper.refused(v_refusal) END;
END $$;

-- Deletes staged rows that belong to no job. They come from a plan that was replaced or abandoned, whose planner may
-- have gone on copying rows.
CREATE FUNCTION helper.delete_orphan_rows(p_namespace text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_jobs text[] := ARRAY(SELECT job FROM name_registry.imports WHERE namespace = p_namespace);
BEGIN
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job <> ALL (v_jobs);
    DELETE FROM name_registry.import_holds WHERE namespace = p_namespace AND name_key > '' AND job <> ALL (v_jobs);
END $$;

-- The job's namespaces, in lock order.
CREATE FUNCTION helper.namespaces_of_job(j name_registry.imports)
RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(n ORDER BY n COLLATE "C") FROM unnest(j.namespace || j.sources) AS n
$$;

CREATE FUNCTION helper.id_clashes(j name_registry.imports) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    v_count bigint;
BEGIN
    SELECT count(*) INTO v_count FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND is_reported AND id_conflict = 'clash';
    RETURN CASE WHEN v_count > 0 THEN helper.stopped('id_clashes', p_clashes => v_count) END;
END $$;

-- How many of the owners that are still to get a placeholder cannot have one.
CREATE FUNCTION helper.lacking_placeholders(p_namespace text, p_job text, p_stems helper.stem[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_stem      helper.wanted;
    v_kinds     text[];
    v_is_usual  boolean;
    v_others    text[];
    v_needed    bigint;
    v_lacking   bigint := 0;
BEGIN
    -- Stems with over a billion placeholders are skipped, because no namespace has that many owners.
    FOR v_kinds, v_is_usual IN
        SELECT array_agg(kind), bool_or(kind IS NULL) FROM unnest(p_stems) WHERE helper.possible_placeholders(wanted) <= 1e9
        GROUP BY (wanted).name_key, (wanted).to_draw
    LOOP
        v_stem := helper.stem_for(p_stems, coalesce(v_kinds[1], ''));
        v_others := ARRAY(SELECT kind FROM unnest(p_stems) EXCEPT SELECT unnest(v_kinds || NULL::text));
        SELECT count(*) INTO v_needed FROM name_registry.import_rows
        WHERE namespace = v_namespace AND job = p_job AND given_name IS NULL AND origin <> 'released' AND CASE
            WHEN fate = 'replace' THEN decision IS DISTINCT FROM 'rename'
                AND (split_part(owner, ':', 1) = ANY (v_kinds) OR (v_is_usual AND split_part(owner, ':', 1) <> ALL (v_others)))
            ELSE fate = 'keep' AND origin <> 'incumbent' AND needs_name AND helper.is_made_from(name_key, v_stem)
        END;
        v_lacking := v_lacking + greatest(v_needed - helper.free_placeholders(v_namespace, v_stem), 0);
    END LOOP;
    RETURN v_lacking;
END $$;

CREATE FUNCTION helper.placeholder_stop(p_lacking bigint) RETURNS helper.stop LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_lacking > 0 THEN helper.stopped('too_few_placeholders', p_lacking => p_lacking) END
$$;

-- Rows and holds share the positions of a job's report.
CREATE FUNCTION helper.last_row_position(j name_registry.imports) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_of_rows  bigint;
    v_of_holds bigint;
BEGIN
    SELECT max(position) INTO v_of_rows FROM name_registry.import_rows WHERE namespace = j.namespace AND job = j.job;
    SELECT max(position) INTO v_of_holds FROM name_registry.import_holds WHERE namespace = j.namespace AND job = j.job AND position > 0;
    RETURN greatest(v_of_rows, v_of_holds, j.last_position);
END $$;

-- Ends the job's pauses. Its sources get the state `p_sources`.
CREATE FUNCTION helper.end_pauses(j name_registry.imports, p_sources name_registry.namespace_state, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
BEGIN
    FOREACH v_namespace IN ARRAY helper.namespaces_of_job(j) LOOP
        PERFORM FROM name_registry.namespaces WHERE namespace = v_namespace AND state = 'paused' AND successor = j.namespace;
        IF FOUND AND (v_namespace = j.namespace OR p_sources = 'open') THEN
            PERFORM helper.set_state(v_namespace, 'open', NULL, p_deadline);
        ELSIF FOUND THEN
            PERFORM helper.set_state(v_namespace, p_sources, j.namespace, p_deadline);
        ELSIF v_namespace = j.namespace AND p_sources = 'merged' THEN
            PERFORM helper.update_gates(v_namespace, p_deadline);
        END IF;
    END LOOP;
END $$;
