CREATE OR REPLACE FUNCTION name_registry.is_distributed() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
        SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'name_registry.namespaces'::regclass
    );
END $$;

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
        WHERE pronamespace = 'name_registry'::regnamespace AND proname IN (
            'check_names', 'reserve', 'commit', 'cancel', 'claim_name',
            'release', 'restore', 'force_rename', 'hold', 'block', 'lift',
            'search', 'name_history', 'explain', 'throttle', 'sweep',
            'subscribe', 'unsubscribe', 'poll', 'end_lease', 'read_events', 'mark_effect',
            'prepare', 'confirm', 'withdraw', 'give_verdict'
        )
    LOOP
        PERFORM pg_catalog.create_distributed_function(
            v_routine, 'p_namespace', colocate_with => 'name_registry.namespaces', force_delegation => true
        );
    END LOOP;
END $$;
