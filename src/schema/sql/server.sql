SELECT
    current_setting('server_version_num')::bigint AS version,
    current_setting('server_encoding') AS encoding,
    current_setting('lock_timeout') AS lock_timeout,
    -- Whether commits wait for a standby whose position this role cannot see.
    current_setting('synchronous_commit') NOT IN ('off', 'local') AND EXISTS (
        SELECT FROM pg_catalog.pg_stat_replication AS standby,
            regexp_matches(lower(current_setting('synchronous_standby_names')), '"[^"]*"|[^[:space:],()]+', 'g') AS name
        WHERE standby.state IS NULL AND btrim(name[1], '"') IN ('*', lower(standby.application_name))
          AND NOT EXISTS (SELECT FROM pg_catalog.pg_replication_slots WHERE active_pid = standby.pid)
    ) AS has_unseen_standby
