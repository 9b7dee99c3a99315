CREATE OR REPLACE FUNCTION name_registry.import_finish(
    p_namespace text,
    p_job       text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j       name_registry.imports;
    v_reply name_registry.reply;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    v_reply := helper.id_clashes(j);
    IF j.stage = 'done' THEN
        RETURN helper.answer('replayed');
    ELSIF j.stage IS DISTINCT FROM 'applying' OR j.settled_through < j.last_position THEN
        RETURN helper.wrong_stage(j);
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    -- An owner that was erased while it was being staged must not live on in the report.
    DELETE FROM name_registry.import_rows AS i
    WHERE i.namespace = p_namespace AND i.job = p_job AND (i.peer_owner IS NULL OR i.given_name IS NOT NULL)
      AND 'erased' = (SELECT o.state FROM name_registry.owners AS o
                      WHERE o.namespace = p_namespace AND o.owner = i.owner);

    PERFORM helper.end_pauses(j, 'merged');
    UPDATE name_registry.imports SET stage = 'done', done = total WHERE namespace = p_namespace AND job = p_job;
    RETURN helper.answer('applied');
END $$;
