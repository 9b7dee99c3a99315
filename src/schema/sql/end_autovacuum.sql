-- PostgreSQL ends an autovacuum only for a lock that has waited for `deadlock_timeout`. No player queues behind
-- this kind of lock, so it can wait for that long.
DO $$
DECLARE
    v_limit text := current_setting('lock_timeout');
    v_table regclass;
BEGIN
    PERFORM set_config(
        'lock_timeout', (SELECT setting::bigint + 2000 FROM pg_catalog.pg_settings WHERE name = 'deadlock_timeout')::text, true
    );
    FOR v_table IN
        SELECT oid FROM pg_catalog.pg_class WHERE relnamespace = 'name_registry'::regnamespace AND relname = ANY ('{{tables}}')
    LOOP
        EXECUTE format('LOCK %s IN SHARE UPDATE EXCLUSIVE MODE', v_table);
    END LOOP;
    PERFORM set_config('lock_timeout', v_limit, true);
END $$;
