-- `is_new` is false for a job that is already being applied. `pauses_target` says that no player can take a name during
-- the job.
CREATE TYPE helper.opened AS (job text, is_new boolean, pauses_target boolean);

-- Starts a job, or starts its plan again.
CREATE FUNCTION routine.import_open(
    p_namespace    text,
    p_label        text,
    p_key_scheme   text,
    p_sources      text[],
    p_input_digest bytea,
    p_deadline     timestamptz,
    OUT stop       helper.stop,
    OUT value      helper.opened
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_job      text := gen_random_uuid();
    v_source   text;
    j          record;
BEGIN
    SELECT job, stage, sources, input_digest INTO j FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label FOR UPDATE;
    stop := CASE
        WHEN j.sources <> p_sources THEN helper.stopped('other_sources')
        WHEN j.stage = 'abandoning' THEN helper.stopped('wrong_stage', j.stage)
        WHEN j.stage IN ('applying', 'done') AND p_input_digest IS NOT NULL AND p_input_digest IS DISTINCT FROM j.input_digest
            THEN helper.stopped('other_input')
    END;
    IF stop.snag IS NULL AND j.stage IN ('applying', 'done') THEN
        value := ROW(j.job, false, false);
        RETURN;
    END IF;

    FOREACH v_source IN ARRAY p_sources LOOP
        stop := coalesce(stop, helper.namespace_stop(v_source, p_namespace, j.job));
    END LOOP;
    IF stop.snag IS NULL THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM helper.exclude_writers(p_namespace, p_deadline);
        stop := coalesce(helper.key_scheme_stop(p_namespace, p_key_scheme), helper.namespace_stop(p_namespace, p_namespace, j.job));
    END IF;
    IF stop.snag IS NOT NULL THEN
        RETURN;
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label;
    IF FOUND THEN
        DELETE FROM name_registry.claims WHERE namespace = p_namespace AND name_key > '' AND copied_by = j.job;
    END IF;
    INSERT INTO name_registry.imports (namespace, job, label, stage, sources, input_digest)
    VALUES (p_namespace, v_job, p_label, 'staging', p_sources, p_input_digest);

    -- In an empty namespace, every name that is still to be imported looks free. So the namespace is paused at once.
    PERFORM FROM name_registry.owners WHERE namespace = p_namespace LIMIT 1;
    value := ROW(v_job, true, NOT FOUND);
    IF value.pauses_target THEN
        PERFORM helper.pause_for_job(p_namespace, p_namespace, v_job, p_deadline);
    ELSE
        PERFORM helper.update_gates(p_namespace, p_deadline);
    END IF;
END $$;
