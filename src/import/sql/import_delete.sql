CREATE OR REPLACE FUNCTION name_registry.import_delete(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    j := helper.lock_job(p_namespace, p_job);
    IF j.stage IS DISTINCT FROM 'done' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    PERFORM helper.delete_orphan_rows(p_namespace);
    RETURN helper.answer('applied');
END $$;
