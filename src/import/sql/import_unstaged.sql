-- Takes a page of a paused source's owners. Returns those that are not staged as they are now, and
-- deletes the rows of those that have left.
CREATE OR REPLACE FUNCTION name_registry.import_unstaged(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_owners    text[],
    p_versions  bigint[],
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j         name_registry.imports;
    v_indexes bigint[] := '{}';
    v_owner   text;
    v_version bigint;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    FOR i IN 1 .. cardinality(p_owners) LOOP
        v_owner := p_owners[i];
        SELECT max(version) INTO v_version FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = v_owner;
        CONTINUE WHEN v_version = p_versions[i];

        v_indexes := v_indexes || (i - 1)::bigint;
        IF v_version IS NOT NULL AND (helper.owner_row(p_source, v_owner)).name IS NULL THEN
            DELETE FROM name_registry.import_rows
            WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = v_owner;
        END IF;
    END LOOP;
    RETURN helper.answer('applied', p_numbers => v_indexes);
END $$;
