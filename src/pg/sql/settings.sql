-- Settings for every routine that Rust calls. They last for the call and leave no session state.
--
-- * A wait for a lock ends, so one hung transaction cannot take every connection with it.
-- * Plans are cached, and one made while a table was near-empty would scan it for ever after.
DO $$
DECLARE
    v_routine regprocedure;
BEGIN
    FOR v_routine IN
        SELECT oid FROM pg_catalog.pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace AND proname IN (
            'check_names', 'reserve', 'commit', 'cancel', 'claim_name', 'claim_all',
            'release', 'restore', 'transfer', 'force_rename', 'hold', 'block', 'lift',
            'search', 'name_history', 'explain', 'erase', 'export', 'throttle', 'sweep',
            'subscribe', 'unsubscribe', 'poll', 'end_lease', 'read_events', 'mark_effect',
            'prepare', 'confirm', 'withdraw', 'give_verdict', 'overdue',
            'import_open', 'import_analyse', 'import_summary', 'import_rank', 'import_decide',
            'import_unstaged', 'import_begin', 'import_batch', 'import_holds', 'import_finish',
            'import_abandon', 'import_delete', 'drift'
        )
    LOOP
        EXECUTE format(
            'ALTER FUNCTION %s SET lock_timeout = 5000 '
            'SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off',
            v_routine
        );
    END LOOP;
END $$;

-- These two join whole namespaces, whose size the planner does not know.
ALTER FUNCTION name_registry.import_analyse SET enable_nestloop = off SET work_mem = '64MB';
ALTER FUNCTION name_registry.drift SET enable_nestloop = off SET work_mem = '64MB';
