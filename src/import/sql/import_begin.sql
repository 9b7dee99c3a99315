-- Pauses what must stand still while the job is applied. Returns the job's stage, the last position
-- planned and the last one staged, which is higher when an earlier attempt died between the two.
CREATE OR REPLACE FUNCTION name_registry.import_begin(
    p_namespace  text,
    p_job        text,
    p_key_scheme text,
    p_sources    text[],
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j           name_registry.imports;
    v_reply     name_registry.reply;
    v_namespace text;
    v_last      bigint;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    v_reply := helper.namespace_refusal(p_namespace, p_key_scheme);
    IF j.stage IS NULL OR j.stage IN ('staging', 'abandoning') THEN
        RETURN helper.wrong_stage(j);
    ELSIF j.sources <> p_sources THEN
        RETURN helper.answer('other_sources');
    ELSIF v_reply.outcome = 'key_mismatch' THEN
        RETURN v_reply;
    END IF;

    IF j.stage = 'planned' THEN
        v_reply := helper.id_clashes(j);
        FOREACH v_namespace IN ARRAY helper.namespaces_of_job(j) LOOP
            PERFORM helper.exclude_writers(v_namespace);
            v_reply := coalesce(v_reply, helper.import_obstacle(v_namespace, p_namespace, p_job));
        END LOOP;
        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND generation IS NOT NULL LIMIT 1;
            IF FOUND THEN
                v_reply := coalesce(v_reply, helper.answer('pending'));
            END IF;
        END LOOP;
        IF v_reply.outcome IS NOT NULL THEN
            RETURN v_reply;
        END IF;

        FOREACH v_namespace IN ARRAY j.sources LOOP
            PERFORM helper.set_state(v_namespace, 'paused', p_namespace);
        END LOOP;
        UPDATE name_registry.imports SET has_begun = true WHERE namespace = p_namespace AND job = p_job;
        PERFORM FROM name_registry.imports WHERE namespace = p_namespace AND stage = 'done';
        IF NOT FOUND AND j.sources = '{}' THEN
            PERFORM helper.set_state(p_namespace, 'paused', p_namespace);
        END IF;
    END IF;

    SELECT coalesce(max(position), 0) INTO v_last FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job;
    RETURN helper.answer('applied', NULL, ARRAY[j.stage::text], ARRAY[j.last_position, v_last]);
END $$;
