-- In a world's database: the first verdict on a generation stands for ever. Returns 'applied'
-- for that one, 'replayed' for the same again, and 'outvoted' for the opposite.
CREATE OR REPLACE FUNCTION name_registry.give_verdict(
    p_namespace  text,
    p_generation uuid,
    p_admit      boolean,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_admitted boolean;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    INSERT INTO name_registry.admissions VALUES (p_namespace, p_generation, p_admit) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN helper.answer('applied');
    END IF;

    SELECT admitted INTO STRICT v_admitted FROM name_registry.admissions
    WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM helper.await_standby_at_commit(p_namespace);
    IF p_admit AND NOT v_admitted THEN
        PERFORM helper.await_standby_now();
    END IF;
    RETURN helper.answer(CASE WHEN v_admitted = p_admit THEN 'replayed' ELSE 'outvoted' END);
END $$;
