-- If a backend is ended while it waits for a synchronous standby, its commit is visible on the primary before the
-- standby has it. So an answer that depends on an earlier commit must wait for the standby, as a write would.

CREATE FUNCTION helper.writes_wait_for_a_standby() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT current_setting('synchronous_standby_names') <> ''
       AND current_setting('synchronous_commit') NOT IN ('off', 'local')
       AND current_setting('transaction_read_only') = 'off'
$$;

-- Makes an answer that changes nothing wait for the standby. A commit waits only if it has written something, so this
-- writes a row and deletes it. When the standby has this commit, it has every earlier commit too.
CREATE FUNCTION helper.await_standby_at_commit(p_namespace text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_hash   bigint := helper.namespace_hash(p_namespace);
    v_target bigint;
BEGIN
    IF helper.writes_wait_for_a_standby() THEN
        v_target := uuid_hash_extended(gen_random_uuid(), 0);
        INSERT INTO name_registry.write_locks (namespace_hash, target, namespace, was_undisturbed)
        VALUES (v_hash, v_target, p_namespace, false);
        DELETE FROM name_registry.write_locks WHERE namespace_hash = v_hash AND namespace = p_namespace AND target = v_target;
    END IF;
END $$;

-- How many more synchronous standbys must confirm this position in the WAL. A role without pg_read_all_stats sees only
-- which standbys are connected and how far their slots are. If the role cannot see a standby's position, that standby
-- does not count.
CREATE FUNCTION helper.standbys_missing(p_position pg_lsn) RETURNS bigint LANGUAGE sql AS $$
    SELECT coalesce(substring(setting FROM '(?i)^[[:space:]]*(?:first|any)?[[:space:]]*([0-9]+)[[:space:]]*[(]')::bigint, 1) - (
        SELECT count(*)
        FROM pg_catalog.pg_stat_replication AS standby
        LEFT JOIN pg_catalog.pg_replication_slots AS slot ON slot.active_pid = standby.pid
        WHERE coalesce(standby.flush_lsn, slot.confirmed_flush_lsn, slot.restart_lsn) >= p_position
          AND coalesce(
              standby.sync_state IN ('sync', 'quorum'),
              ARRAY['*', lower(standby.application_name)] && ARRAY(
                  SELECT btrim(name[1], '"') FROM regexp_matches(lower(setting), '"[^"]*"|[^[:space:],()]+', 'g') AS name
              )
          )
    )
    FROM current_setting('synchronous_standby_names') AS setting
$$;

-- Waits for the standby now, for an answer that reaches the host as an error. The host then rolls back, and a rollback
-- does not wait for the standby.
CREATE FUNCTION helper.await_standby_now(p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_position pg_lsn;
BEGIN
    IF NOT helper.writes_wait_for_a_standby() THEN
        RETURN;
    END IF;

    v_position := pg_current_wal_flush_lsn();
    LOOP
        PERFORM pg_stat_clear_snapshot();
        EXIT WHEN helper.standbys_missing(v_position) <= 0;
        IF clock_timestamp() >= p_deadline THEN
            RAISE lock_not_available USING MESSAGE = 'the synchronous standby has not confirmed an earlier commit',
                HINT = 'A standby with no replication slot is seen only by a role that has pg_read_all_stats.';
        END IF;
        PERFORM pg_sleep(0.005);
    END LOOP;
END $$;
