-- The age of the oldest snapshot that could write a name in this database. A lock row or an effect's
-- mark is how a REPEATABLE READ writer learns of a rival that its snapshot hides, so it must outlive
-- every older snapshot. Those of VACUUM and of the server's own workers write none.
CREATE OR REPLACE FUNCTION helper.oldest_snapshot_age() RETURNS integer LANGUAGE sql AS $$
    SELECT max(age(backend_xmin)) FROM pg_catalog.pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL AND leader_pid IS NULL
      AND pid NOT IN (SELECT pid FROM pg_catalog.pg_stat_progress_vacuum)
$$;

-- Deletes rows that are locked already, by their places in the table, and returns how many.
CREATE OR REPLACE FUNCTION helper.delete_rows(p_table text, p_namespace text, p_rows tid[])
RETURNS bigint LANGUAGE plpgsql SET enable_indexscan = off AS $$
BEGIN
    IF p_rows IS NULL THEN
        RETURN 0;
    END IF;
    EXECUTE format('DELETE FROM name_registry.%I WHERE namespace = $1 COLLATE "C" AND ctid = ANY ($2)', p_table)
    USING p_namespace, p_rows;
    RETURN cardinality(p_rows);
END $$;

-- Where the next batch starts: at the last row of a full one, and otherwise nowhere.
CREATE OR REPLACE FUNCTION helper.resume_at(p_last bigint, p_rows tid[], p_limit integer)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN cardinality(p_rows) = p_limit THEN p_last ELSE 9223372036854775807 END
$$;

CREATE OR REPLACE FUNCTION helper.as_cursor(p_time timestamptz) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT floor(extract(epoch FROM p_time) * 1000)::bigint
$$;

-- No time is later than that of a cursor that has ended.
CREATE OR REPLACE FUNCTION helper.as_time(p_cursor bigint) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_cursor IS NULL THEN '-infinity'
                WHEN p_cursor = 9223372036854775807 THEN 'infinity'
                ELSE to_timestamp((p_cursor - 1) / 1000.0) END
$$;

-- One batch of each kind. Every row is locked before it is deleted, which checks it again, and a row
-- that is locked already is left for next time.
--
-- Returns six counts and then, to a caller that gives cursors, a seventh and the next cursors. Without
-- them each batch passes over all the rows deleted so far, which stay in the indexes while any older
-- snapshot is open.
CREATE OR REPLACE FUNCTION name_registry.sweep(
    p_namespace text,
    p_limit     integer,
    p_retention interval,
    p_cursors   bigint[] DEFAULT NULL,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_now           timestamptz := clock_timestamp();
    v_age           integer := helper.oldest_snapshot_age();
    v_from_claim    timestamptz := helper.as_time(p_cursors[1]);
    v_from_request  timestamptz := helper.as_time(p_cursors[2]);
    v_from_rate     timestamptz := helper.as_time(p_cursors[3]);
    v_from_lock     bigint := coalesce(p_cursors[4], -9223372036854775807 - 1);
    v_from_effect   bigint := coalesce(p_cursors[5], 0);
    v_from_record   timestamptz := helper.as_time(p_cursors[6]);
    -- No bound is null, because Citus cannot select `ctid` where it sees that no row can match.
    v_kept_since    timestamptz := coalesce(v_now - p_retention, '-infinity');
    v_changes       bigint := 0;
    v_dropped       bigint;
    v_counts        bigint[];
    v_cursors       bigint[];
    v_rows          tid[];
    v_last          bigint;
    v_last_time     timestamptz;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    -- First, because it is the only step that can wait.
    IF p_retention IS NOT NULL THEN
        v_changes := helper.drop_changes(p_namespace, v_kept_since, p_limit);
    END IF;

    SELECT array_agg(place), max(ends_at) INTO v_rows, v_last_time FROM (
        SELECT ctid AS place, ends_at FROM name_registry.claims
        WHERE namespace = p_namespace AND ends_at BETWEEN v_from_claim AND v_now AND kind <> 'prepared'
        ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('claims', p_namespace, v_rows);
    v_cursors := v_cursors || helper.resume_at(helper.as_cursor(v_last_time), v_rows, p_limit);

    SELECT array_agg(place), max(ends_at) INTO v_rows, v_last_time FROM (
        SELECT ctid AS place, ends_at FROM name_registry.requests
        WHERE namespace = p_namespace AND ends_at BETWEEN v_from_request AND v_now
        ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('requests', p_namespace, v_rows);
    v_cursors := v_cursors || helper.resume_at(helper.as_cursor(v_last_time), v_rows, p_limit);

    SELECT array_agg(place), max(rested_at) INTO v_rows, v_last_time FROM (
        SELECT ctid AS place, rested_at FROM name_registry.rates
        WHERE namespace = p_namespace AND rested_at BETWEEN v_from_rate AND v_now
        ORDER BY rested_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('rates', p_namespace, v_rows);
    v_cursors := v_cursors || helper.resume_at(helper.as_cursor(v_last_time), v_rows, p_limit);

    SELECT array_agg(place), max(target) INTO v_rows, v_last FROM (
        SELECT ctid AS place, target FROM name_registry.locks
        WHERE namespace = p_namespace AND target >= v_from_lock AND age(xmin) > v_age
        ORDER BY target LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('locks', p_namespace, v_rows) || v_changes;
    v_cursors := v_cursors || helper.resume_at(v_last, v_rows, p_limit);

    -- More of these lapse with each batch of changes, so their cursor never ends.
    SELECT coalesce(max(dropped_through), 0) INTO v_dropped FROM name_registry.namespaces WHERE namespace = p_namespace;
    SELECT array_agg(place), max(position) INTO v_rows, v_last FROM (
        SELECT ctid AS place, position FROM name_registry.effects
        WHERE namespace = p_namespace AND position BETWEEN v_from_effect AND v_dropped AND age(xmin) > v_age
        ORDER BY position LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('effects', p_namespace, v_rows);
    v_cursors := v_cursors || least(helper.resume_at(v_last, v_rows, p_limit), v_dropped + 1);

    SELECT array_agg(place), max(recorded_at) INTO v_rows, v_last_time FROM (
        SELECT ctid AS place, recorded_at FROM name_registry.hold_records
        WHERE namespace = p_namespace AND recorded_at BETWEEN v_from_record AND v_kept_since AND name <> ''
        ORDER BY recorded_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    v_counts := v_counts || helper.delete_rows('hold_records', p_namespace, v_rows);
    v_cursors := v_cursors || helper.resume_at(helper.as_cursor(v_last_time), v_rows, p_limit);

    RETURN helper.answer('applied', p_numbers => CASE WHEN p_cursors IS NULL THEN v_counts[:6] ELSE v_counts || v_cursors END);
END $$;
