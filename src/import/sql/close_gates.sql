-- These are routines so that on Citus they run on the namespace's worker, with its queue and its clock.

-- Waits for the writes in progress, and makes new writes queue until this transaction ends.
CREATE FUNCTION routine.close_gates(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM helper.wait_in_queue(helper.namespace_hash(p_namespace), 'exclusive', p_deadline);

    -- The rows are really updated, so that a writer with an older snapshot fails instead of missing what this
    -- transaction does.
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.write_gates SET open_to = open_to WHERE namespace = p_namespace AND gate = v_gate;
        PERFORM helper.keep_deadline(p_deadline);
    END LOOP;
END $$;

-- Copies to the gates the namespace's state, and whether it has an unfinished job. A step that ends a job must not give
-- out any name, because a writer that began after `calm_since` assumes that it has seen everything that the job did.
CREATE FUNCTION routine.mark_gates(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_limited   boolean := helper.limit_waits(p_deadline);
    v_open_to    text;
    v_calm_since timestamptz;
BEGIN
    SELECT key_scheme INTO v_open_to FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'open';
    v_open_to := CASE WHEN (helper.move_refusal(p_namespace)).outcome IS NULL THEN v_open_to END;
    PERFORM FROM name_registry.imports WHERE namespace = p_namespace AND stage <> 'done';
    v_calm_since := CASE WHEN NOT FOUND THEN clock_timestamp() END;

    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.write_gates SET open_to = v_open_to, calm_since = v_calm_since
        WHERE namespace = p_namespace AND gate = v_gate;
    END LOOP;
END $$;
