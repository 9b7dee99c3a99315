CREATE OR REPLACE FUNCTION name_registry.import_delete(
    p_namespace text,
    p_job       text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF j.stage IS DISTINCT FROM 'done' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    PERFORM helper.delete_orphan_rows(p_namespace);

    -- Only a namespace's first import pauses it, so one job stays, under a name that no host can give.
    INSERT INTO name_registry.imports (namespace, job, label, stage, sources)
    VALUES (p_namespace, '', '', 'done', '{}')
    ON CONFLICT DO NOTHING;
    RETURN helper.answer('applied');
END $$;
