-- Takes locks in the order given. It is a routine for the reason that `enter_gate` gives.
CREATE OR REPLACE FUNCTION name_registry.lock_targets(p_namespace text, p_targets bigint[], p_wait integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_target bigint;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    FOREACH v_target IN ARRAY p_targets LOOP
        PERFORM helper.take_locks(p_namespace, v_target, NULL);
    END LOOP;
END $$;
