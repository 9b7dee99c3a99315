-- A commit is visible on the primary before a synchronous standby has it, if its backend was ended
-- while it waited. An answer that rests on such a commit must wait as a write would.

CREATE OR REPLACE FUNCTION helper.writes_wait_for_a_standby() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT current_setting('synchronous_standby_names') <> ''
       AND current_setting('synchronous_commit') NOT IN ('off', 'local')
       AND current_setting('transaction_read_only') = 'off'
$$;

-- For an answer that changes nothing. Only a commit that has written waits for the standby, and the
-- standby then has every earlier commit too.
CREATE OR REPLACE FUNCTION helper.await_standby_at_commit(p_namespace text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_target bigint;
BEGIN
    IF helper.writes_wait_for_a_standby() THEN
        v_target := hashtextextended(gen_random_uuid()::text, 0);
        INSERT INTO name_registry.locks VALUES (p_namespace, v_target);
        DELETE FROM name_registry.locks WHERE namespace = p_namespace AND target = v_target;
    END IF;
END $$;

-- How many more synchronous standbys must confirm this position in the WAL. A role without
-- pg_read_all_stats sees only who is connected and how far its slot is, if it has one.
CREATE OR REPLACE FUNCTION helper.standbys_missing(p_position pg_lsn) RETURNS bigint LANGUAGE sql AS $$
    SELECT coalesce(substring(setting FROM '(?i)^\s*(?:first|any)?\s*(\d+)\s*\(')::bigint, 1) - (
        SELECT count(*)
        FROM pg_catalog.pg_stat_replication AS standby
        LEFT JOIN pg_catalog.pg_replication_slots AS slot ON slot.active_pid = standby.pid
        WHERE coalesce(standby.flush_lsn, slot.confirmed_flush_lsn, slot.restart_lsn, p_position) >= p_position
          AND coalesce(
              standby.sync_state IN ('sync', 'quorum'),
              ARRAY['*', lower(standby.application_name)] && ARRAY(
                  SELECT btrim(name[1], '"') FROM regexp_matches(lower(setting), '"[^"]*"|[^\s,()]+', 'g') AS name
              )
          )
    )
    FROM current_setting('synchronous_standby_names') AS setting
$$;

-- For an answer that reaches the host as an error. The host then rolls back, which waits for nobody.
CREATE OR REPLACE FUNCTION helper.await_standby_now() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_position pg_lsn;
    v_deadline timestamptz;
BEGIN
    IF NOT helper.writes_wait_for_a_standby() THEN
        RETURN;
    END IF;

    v_position := pg_current_wal_flush_lsn();
    v_deadline := clock_timestamp() + helper.wait_left() * interval '1 ms';
    LOOP
        PERFORM pg_stat_clear_snapshot();
        EXIT WHEN helper.standbys_missing(v_position) <= 0;
        IF clock_timestamp() >= v_deadline THEN
            RAISE lock_not_available USING MESSAGE = 'the synchronous standby has not confirmed an earlier commit';
        END IF;
        PERFORM pg_sleep(0.005);
    END LOOP;
END $$;
