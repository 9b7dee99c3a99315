-- Drops the helpers of earlier revisions. A transaction that was open when the routines were
-- replaced can still run an old one, so this waits for those to end. It blocks nobody meanwhile.
-- If one lasts, the helpers stay. They do no harm, and this can be run again at any time.
SET LOCAL statement_timeout = 0;

DO $$
DECLARE
    v_give_up_at   timestamptz := clock_timestamp() + interval '5 s';
    v_old          regprocedure[];
    v_transactions text[];
BEGIN
    -- Whatever something else depends on, such as a trigger, is the host's.
    v_old := ARRAY(
        SELECT p.oid FROM pg_catalog.pg_proc AS p
        WHERE pronamespace = 'name_registry'::regnamespace
          AND NOT {has_a_current_name}
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE refclassid = p.tableoid AND refobjid = p.oid)
    );
    IF cardinality(v_old) = 0 THEN
        RETURN;
    END IF;

    -- One server does it, and only for the revision that is installed.
    PERFORM FROM name_registry.ledger WHERE entry = 'routines' AND revision = {revision} FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    v_transactions := ARRAY(
        SELECT virtualxid FROM pg_catalog.pg_locks JOIN pg_catalog.pg_stat_activity USING (pid)
        WHERE locktype = 'virtualxid' AND datname = current_database()
          AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
    );
    -- Time for the reads on standbys, which cannot be seen from here.
    PERFORM pg_sleep(1);

    WHILE EXISTS (SELECT FROM pg_catalog.pg_locks WHERE virtualxid = ANY (v_transactions)) LOOP
        IF clock_timestamp() > v_give_up_at THEN
            RAISE NOTICE 'the old helpers stay while an older transaction is open: run this last step again later';
            RETURN;
        END IF;
        PERFORM pg_sleep(0.1);
    END LOOP;

    EXECUTE 'DROP FUNCTION ' || array_to_string(v_old, ', ');
END $$;
