-- Takes locks in the order given. It is a routine for the reason that `enter_gate` gives.
CREATE OR REPLACE FUNCTION name_registry.lock_targets(p_namespace text, p_targets bigint[], p_wait integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_target bigint;
    v_since  timestamptz;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    IF cardinality(p_targets) > 32 THEN
        PERFORM helper.stop_taking_tickets();
    END IF;
    -- Every ticket before any row, or a writer without tickets could close a circle of waits.
    IF helper.takes_tickets() THEN
        PERFORM helper.queue_for(helper.ticket(p_namespace, target)) FROM unnest(p_targets) AS target;
    END IF;
    FOREACH v_target IN ARRAY p_targets LOOP
        v_since := clock_timestamp();
        PERFORM helper.take_locks(p_namespace, v_target, NULL);
        IF NOT helper.takes_tickets() THEN
            PERFORM helper.spend_wait(v_since);
        END IF;
    END LOOP;
END $$;
