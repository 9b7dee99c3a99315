CREATE OR REPLACE FUNCTION name_registry.import_rank(
    p_namespace text,
    p_job       text,
    p_positions bigint[],
    p_ranks     bigint[],
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j          name_registry.imports;
    v_position bigint;
    v_rank     bigint;
    v_name_key text;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    FOR v_position, v_rank IN SELECT * FROM unnest(p_positions, p_ranks) LOOP
        UPDATE name_registry.import_rows SET rank = v_rank
        WHERE namespace = p_namespace AND job = p_job AND position = v_position
        RETURNING name_key INTO v_name_key;
        PERFORM helper.pick_winner(p_namespace, p_job, v_name_key);
    END LOOP;
    RETURN helper.answer('applied');
END $$;
