-- Waits for the writers in flight, and has new ones queue until this transaction ends. It is a
-- routine for the reason that `enter_gate` gives.
CREATE OR REPLACE FUNCTION name_registry.close_gates(p_namespace text, p_wait integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_since timestamptz;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM helper.queue_for(helper.ticket(p_namespace, 0));

    -- Really updated, so that a writer whose snapshot is older fails instead of missing what this
    -- transaction does.
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        v_since := clock_timestamp();
        UPDATE name_registry.gates SET open_to = open_to WHERE namespace = p_namespace AND gate = v_gate;
        PERFORM helper.spend_wait(v_since);
    END LOOP;
END $$;
