-- 'applied' the first time and 'replayed' after that. A concurrent duplicate waits for the first.
CREATE FUNCTION routine.mark_effect(
    p_namespace text,
    p_position  bigint,
    p_effect    text,
    p_deadline  timestamptz,
    OUT verdict helper.verdict,
    OUT value   helper.kept_positions
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_is_first boolean := false;
BEGIN
    -- While a namespace is leaving, the host copies its own tables, and the marks must move together with the work.
    -- Other stages are no refusal, because other databases keep marks too.
    verdict := helper.refusal_or_hold_off_moves(p_namespace);
    IF verdict.outcome IS NOT NULL AND (helper.move_of(p_namespace)).stage = 'leaving' THEN
        RETURN;
    END IF;

    -- A snapshot that is older than the sweep of a mark still shows the mark.
    PERFORM FROM name_registry.effects WHERE namespace = p_namespace AND position = p_position AND effect = p_effect;
    IF NOT FOUND THEN
        INSERT INTO name_registry.effects VALUES (p_namespace, p_position, p_effect) ON CONFLICT DO NOTHING;
        v_is_first := FOUND;
    END IF;
    IF NOT v_is_first THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
        verdict := helper.answer('replayed');
        RETURN;
    END IF;

    -- Once retention has dropped the change, a missing mark does not prove that the work was never done. The kept
    -- positions are then returned, to report the gap.
    SELECT dropped_through, last_position INTO value FROM name_registry.namespaces
    WHERE namespace = p_namespace AND dropped_through >= p_position;
    verdict := helper.answer('applied');
END $$;
