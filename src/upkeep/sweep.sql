-- The age of the oldest snapshot that could write a name in this database. A writer at REPEATABLE READ learns from a
-- lock row or an effect's mark that there is a competing write which its snapshot hides. So such a row must stay while
-- any older snapshot exists. The snapshots of VACUUM and of PostgreSQL's own workers write no names.
CREATE FUNCTION helper.oldest_snapshot_age() RETURNS integer LANGUAGE sql AS $$
    SELECT max(age(backend_xmin)) FROM pg_catalog.pg_stat_activity
    WHERE datname = current_database() AND usesysid IS NOT NULL AND leader_pid IS NULL
      AND pid NOT IN (SELECT pid FROM pg_catalog.pg_stat_progress_vacuum)
$$;

-- Deletes rows that are locked already, by their places in the table, and returns how many.
CREATE FUNCTION helper.delete_rows(p_table text, p_namespace text, p_rows tid[])
RETURNS bigint LANGUAGE plpgsql SET enable_indexscan = off AS $$
BEGIN
    IF p_rows IS NULL THEN
        RETURN 0;
    END IF;
    EXECUTE format('DELETE FROM name_registry.%I WHERE namespace = $1 COLLATE "C" AND ctid = ANY ($2)', p_table)
    USING p_namespace, p_rows;
    RETURN cardinality(p_rows);
END $$;

CREATE TYPE helper.swept AS (
    claims bigint, requests bigint, rates bigint, locks bigint, changes bigint, effects bigint, hold_records bigint
);

-- Where a batch starts in each table, or null where there is no more. Without these each batch would pass over
-- all the rows deleted so far, which stay in the indexes while any older snapshot is open.
CREATE TYPE helper.sweep_cursors AS (
    claims timestamptz, requests timestamptz, rates timestamptz, locks bigint, effects bigint, hold_records timestamptz
);

-- One batch of each kind. Every row is locked before it is deleted, which checks it again, and a row
-- that is locked already is left for next time.
CREATE FUNCTION routine.sweep(
    p_namespace text,
    p_limit     integer,
    p_retention interval,
    p_from      helper.sweep_cursors,
    p_deadline  timestamptz,
    OUT swept   helper.swept,
    OUT cursors helper.sweep_cursors
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited   boolean := helper.limit_waits(p_deadline);
    v_now        timestamptz := clock_timestamp();
    v_hash       bigint := helper.namespace_hash(p_namespace);
    v_age        integer := helper.oldest_snapshot_age();
    v_kept_since timestamptz := v_now - p_retention;
    v_dropped    bigint;
    v_rows       tid[];
BEGIN
    swept := ROW(0, 0, 0, 0, 0, 0, 0);
    IF (helper.move_refusal(p_namespace)).outcome IS NOT NULL THEN
        cursors.effects := p_from.effects;
        RETURN;
    END IF;

    -- First, because it is the only step that can wait.
    IF p_retention IS NOT NULL THEN
        swept.changes := helper.drop_changes(p_namespace, v_kept_since, p_limit);
    END IF;

    IF p_from.claims IS NOT NULL THEN
        SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(ends_at) END INTO v_rows, cursors.claims FROM (
            SELECT ctid AS place, ends_at FROM name_registry.claims
            WHERE namespace = p_namespace AND ends_at BETWEEN p_from.claims AND v_now AND kind <> 'prepared'
            ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
        ) AS lapsed;
        swept.claims := helper.delete_rows('claims', p_namespace, v_rows);
    END IF;

    IF p_from.requests IS NOT NULL THEN
        SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(ends_at) END INTO v_rows, cursors.requests FROM (
            SELECT ctid AS place, ends_at FROM name_registry.requests
            WHERE namespace = p_namespace AND ends_at BETWEEN p_from.requests AND v_now
            ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
        ) AS lapsed;
        swept.requests := helper.delete_rows('requests', p_namespace, v_rows);
    END IF;

    IF p_from.rates IS NOT NULL THEN
        SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(rested_at) END INTO v_rows, cursors.rates FROM (
            SELECT ctid AS place, rested_at FROM name_registry.rates
            WHERE namespace = p_namespace AND rested_at BETWEEN p_from.rates AND v_now
            ORDER BY rested_at LIMIT p_limit FOR UPDATE SKIP LOCKED
        ) AS lapsed;
        swept.rates := helper.delete_rows('rates', p_namespace, v_rows);
    END IF;

    IF p_from.locks IS NOT NULL THEN
        SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(target) END INTO v_rows, cursors.locks FROM (
            SELECT ctid AS place, target FROM name_registry.write_locks
            WHERE namespace_hash = v_hash AND namespace = p_namespace AND target >= p_from.locks AND age(xmin) > v_age
            ORDER BY target LIMIT p_limit FOR UPDATE SKIP LOCKED
        ) AS lapsed;
        swept.locks := helper.delete_rows('write_locks', p_namespace, v_rows);
    END IF;

    IF p_from.hold_records IS NOT NULL AND p_retention IS NOT NULL THEN
        SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(recorded_at) END INTO v_rows, cursors.hold_records FROM (
            SELECT ctid AS place, recorded_at FROM name_registry.hold_records
            WHERE namespace = p_namespace AND recorded_at BETWEEN p_from.hold_records AND v_kept_since AND name <> ''
            ORDER BY recorded_at LIMIT p_limit FOR UPDATE SKIP LOCKED
        ) AS lapsed;
        swept.hold_records := helper.delete_rows('hold_records', p_namespace, v_rows);
    END IF;

    -- More marks lapse with each batch of changes that is dropped, so their cursor never becomes null.
    SELECT coalesce(max(dropped_through), 0) INTO v_dropped FROM name_registry.namespaces WHERE namespace = p_namespace;
    SELECT array_agg(place), CASE WHEN count(*) = p_limit THEN max(position) ELSE v_dropped + 1 END INTO v_rows, cursors.effects FROM (
        SELECT ctid AS place, position FROM name_registry.effects
        WHERE namespace = p_namespace AND position BETWEEN p_from.effects AND v_dropped AND age(xmin) > v_age
        ORDER BY position LIMIT p_limit FOR UPDATE SKIP LOCKED
    ) AS lapsed;
    swept.effects := helper.delete_rows('effects', p_namespace, v_rows);
END $$;
