-- Runs in a world's database. The first verdict on a generation is final. Returns 'applied' for the first verdict and
-- 'replayed' for any later verdict, together with whether the claim is admitted.
--
-- The verdict on a departure is kept in the departure's target namespace, and moves with that namespace.
CREATE FUNCTION routine.give_verdict(
    p_namespace  text,
    p_generation uuid,
    p_admit      boolean,
    p_is_arrival boolean,
    p_deadline   timestamptz,
    OUT verdict  helper.verdict,
    OUT value    boolean
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    verdict := CASE WHEN p_is_arrival THEN helper.refusal_or_hold_off_moves(p_namespace) END;
    IF verdict.outcome IS NOT NULL THEN
        -- A verdict that was given before the move still counts.
        PERFORM FROM name_registry.admissions WHERE namespace = p_namespace AND generation = p_generation;
        IF NOT FOUND THEN
            RETURN;
        END IF;
    END IF;

    INSERT INTO name_registry.admissions VALUES (p_namespace, p_generation, p_admit) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        verdict := helper.answer('applied');
        value := p_admit;
        RETURN;
    END IF;

    SELECT admitted INTO STRICT value FROM name_registry.admissions WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM helper.await_standby_at_commit(p_namespace);
    IF p_admit AND NOT value THEN
        PERFORM helper.await_standby_now(p_deadline);
    END IF;
    verdict := helper.answer('replayed');
END $$;
