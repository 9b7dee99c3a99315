-- `last_staged` is past `last_planned` if an earlier attempt died after staging rows and before planning them.
CREATE TYPE helper.begun AS (stage name_registry.import_stage, last_planned bigint, last_staged bigint);

-- Pauses the namespaces that must not change while the job is applied.
CREATE FUNCTION routine.import_begin(
    p_namespace  text,
    p_job        text,
    p_key_scheme text,
    p_sources    text[],
    p_stems      helper.stem[],
    p_deadline   timestamptz,
    OUT stop     helper.stop,
    OUT value    helper.begun
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_namespace text;
BEGIN
    stop := coalesce(
        helper.stage_stop(j.stage, '{planned, applying, done}'),
        CASE WHEN j.sources <> p_sources THEN helper.stopped('other_sources') END,
        helper.key_scheme_stop(p_namespace, p_key_scheme)
    );

    IF stop.snag IS NULL AND j.stage = 'planned' THEN
        stop := coalesce(helper.id_clashes(j), helper.placeholder_stop(helper.lacking_placeholders(p_namespace, p_job, p_stems)));
        p_deadline := helper.renewed(p_deadline);
        FOREACH v_namespace IN ARRAY helper.namespaces_of_job(j) LOOP
            PERFORM helper.exclude_writers(v_namespace, p_deadline);
            stop := coalesce(stop, helper.namespace_stop(v_namespace, p_namespace, p_job));
        END LOOP;
        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM true FROM name_registry.claims WHERE namespace = v_namespace AND kind IN ('prepared', 'shown')
            -- An owner that is on its way from the target to a source would end up in the target twice.
            UNION ALL SELECT true FROM name_registry.claims
            WHERE namespace = p_namespace AND kind = 'prepared' AND destination = v_namespace
            LIMIT 1;
            stop := coalesce(stop, CASE WHEN FOUND THEN helper.refused(helper.answer('pending')) END);
        END LOOP;
        IF stop.snag IS NOT NULL THEN
            RETURN;
        END IF;

        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM helper.pause_for_job(v_namespace, p_namespace, p_job, p_deadline);
            PERFORM FROM name_registry.global_namespaces WHERE namespace = v_namespace;
            IF FOUND THEN
                INSERT INTO name_registry.global_namespaces VALUES (p_namespace) ON CONFLICT DO NOTHING;
            END IF;
        END LOOP;
        UPDATE name_registry.imports SET has_begun = true WHERE namespace = p_namespace AND job = p_job;
        PERFORM FROM name_registry.imports WHERE namespace = p_namespace AND stage = 'done';
        IF NOT FOUND AND j.sources = '{}' THEN
            PERFORM helper.pause_for_job(p_namespace, p_namespace, p_job, p_deadline);
        END IF;
    END IF;

    SELECT j.stage, j.last_position, coalesce(max(position), 0) INTO value FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job;
END $$;
