-- Waits for the writers in flight, and has new ones queue until this transaction ends. It is a
-- routine for the reason that `lock_on_worker` gives.
CREATE FUNCTION routine.close_gates(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM helper.wait_in_queue(helper.gate_queue_key(p_namespace), 'exclusive', p_deadline);

    -- Really updated, so that a writer whose snapshot is older fails instead of missing what this
    -- transaction does.
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.write_gates SET open_to = open_to WHERE namespace = p_namespace AND gate = v_gate;
        PERFORM helper.keep_deadline(p_deadline);
    END LOOP;
END $$;
