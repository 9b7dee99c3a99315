CREATE FUNCTION routine.import_finish(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_stop     helper.stop := coalesce(
        helper.stage_stop(j.stage, '{applying}'),
        CASE WHEN j.settled_through < j.last_position THEN helper.stopped('wrong_stage', j.stage) END,
        helper.id_clashes(j)
    );
    v_now      timestamptz;
BEGIN
    IF j.stage = 'done' THEN
        RETURN NULL;
    ELSIF v_stop.snag IS NOT NULL THEN
        RETURN v_stop;
    END IF;

    -- An owner that was erased while it was being staged must not stay in the report.
    DELETE FROM name_registry.import_rows AS i
    WHERE i.namespace = p_namespace AND i.job = p_job AND (i.peer_owner IS NULL OR i.given_name IS NOT NULL)
      AND 'erased' = (SELECT o.state FROM name_registry.owners AS o WHERE o.namespace = p_namespace AND o.owner = i.owner);

    PERFORM helper.settle_holds(j, helper.renewed(p_deadline));
    v_now := clock_timestamp();
    UPDATE name_registry.imports SET stage = 'done', done = total, done_at = v_now WHERE namespace = p_namespace AND job = p_job;
    PERFORM helper.end_pauses(j, 'merged', helper.renewed(p_deadline));
    RETURN NULL;
END $$;
