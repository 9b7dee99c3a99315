CREATE OR REPLACE FUNCTION name_registry.import_summary(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_counts bigint[];
BEGIN
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    IF NOT FOUND THEN
        RETURN helper.wrong_stage(j);
    END IF;

    SELECT ARRAY[
        count(*) FILTER (WHERE fate = 'replace'),
        count(*) FILTER (WHERE fate = 'skip'),
        count(*) FILTER (WHERE has_twin),
        count(*) FILTER (WHERE fault IS NOT NULL AND name_key IS NOT NULL),
        count(*) FILTER (WHERE id_conflict = 'clash'),
        count(*) FILTER (WHERE is_late)
    ] INTO v_counts
    FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND is_reported;

    RETURN helper.answer('applied', NULL, ARRAY[j.stage::text], ARRAY[j.total, j.done] || v_counts);
END $$;
