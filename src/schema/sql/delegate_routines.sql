-- On Citus, a routine that stays in its namespace runs on that namespace's worker. Inside a
-- host's transaction that takes force. One that reaches into another namespace must not be
-- forced, and runs on the coordinator.
DO $$
DECLARE
    v_routine regprocedure;
BEGIN
    IF NOT name_registry.is_distributed() THEN
        RETURN;
    END IF;

    FOR v_routine IN
        SELECT oid FROM pg_catalog.pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace AND proname IN ({one_namespace})
    LOOP
        PERFORM pg_catalog.create_distributed_function(
            v_routine, 'p_namespace', colocate_with => 'name_registry.namespaces', force_delegation => true
        );
    END LOOP;
END $$;
