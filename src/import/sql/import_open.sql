-- Starts a job, or starts its plan again, and returns its id, with 'paused' if it has paused the
-- target. Once it is being applied this is a replay.
CREATE OR REPLACE FUNCTION name_registry.import_open(
    p_namespace  text,
    p_label      text,
    p_key_scheme text,
    p_sources    text[],
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_job    text := gen_random_uuid();
    v_reply  name_registry.reply;
    v_source text;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label FOR UPDATE;
    IF j.sources <> p_sources THEN
        RETURN helper.answer('other_sources');
    ELSIF j.stage IN ('applying', 'done') THEN
        RETURN helper.answer('replayed', p_texts => ARRAY[j.job]);
    ELSIF j.stage = 'abandoning' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    FOREACH v_source IN ARRAY p_sources LOOP
        v_reply := coalesce(v_reply, helper.import_obstacle(v_source, p_namespace, j.job));
    END LOOP;
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
    PERFORM helper.exclude_writers(p_namespace);
    v_reply := helper.namespace_refusal(p_namespace, p_key_scheme);
    IF v_reply.outcome IS DISTINCT FROM 'key_mismatch' THEN
        v_reply := helper.import_obstacle(p_namespace, p_namespace, j.job);
    END IF;
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label;
    IF FOUND THEN
        DELETE FROM name_registry.claims WHERE namespace = p_namespace AND name_key > '' AND copied_by = j.job;
    END IF;
    INSERT INTO name_registry.imports (namespace, job, label, stage, sources)
    VALUES (p_namespace, v_job, p_label, 'staging', p_sources);

    -- Every old name looks free in an empty namespace, so it closes at once.
    PERFORM FROM name_registry.owners WHERE namespace = p_namespace LIMIT 1;
    IF NOT FOUND THEN
        PERFORM helper.set_state(p_namespace, 'paused', p_namespace);
        RETURN helper.answer('applied', p_texts => ARRAY[v_job, 'paused']);
    END IF;
    RETURN helper.answer('applied', p_texts => ARRAY[v_job]);
END $$;
