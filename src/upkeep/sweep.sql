-- The age of the oldest snapshot in this database. A lock row or an effect's mark is how a
-- REPEATABLE READ writer learns of a rival that its snapshot hides, so it must outlive every
-- older snapshot.
CREATE OR REPLACE FUNCTION helper.oldest_snapshot_age() RETURNS integer LANGUAGE sql AS $$
    SELECT max(age(backend_xmin)) FROM pg_catalog.pg_stat_activity WHERE datname = current_database()
$$;

-- Drops the oldest changes that every consumer has read, and returns how far it got.
CREATE OR REPLACE FUNCTION helper.drop_changes(p_namespace text, p_before timestamptz, p_limit integer)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    n         name_registry.namespaces;
    v_through bigint;
BEGIN
    n := helper.number_changes(p_namespace, p_limit);
    v_through := least(n.last_position, n.dropped_through + p_limit);
    SELECT least(v_through, min(position)) INTO v_through
    FROM name_registry.consumers WHERE namespace = p_namespace;

    SELECT least(v_through, min(position) FILTER (WHERE changed_at >= p_before) - 1) INTO v_through
    FROM name_registry.changes
    WHERE namespace = p_namespace AND position > n.dropped_through AND position <= v_through;

    IF (v_through > n.dropped_through) IS NOT TRUE THEN
        RETURN 0;
    END IF;

    -- A transfer or a merge stays: erasure and export follow it to the owner's other ids.
    DELETE FROM name_registry.changes
    WHERE namespace = p_namespace AND position > n.dropped_through AND position <= v_through
      AND peer_namespace IS NULL;
    UPDATE name_registry.namespaces SET dropped_through = v_through WHERE namespace = p_namespace;
    RETURN v_through - n.dropped_through;
END $$;

-- One batch of each kind. Every row is locked before it is deleted, which checks it again, and
-- a row that is locked already is left for next time. Returns the counts.
CREATE OR REPLACE FUNCTION name_registry.sweep(p_namespace text, p_limit integer, p_retention interval)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_now      timestamptz := clock_timestamp();
    v_age      integer := helper.oldest_snapshot_age();
    v_changes  bigint := 0;
    v_dropped  bigint;
    v_effects  bigint := 0;
    v_claims   bigint := 0;
    v_requests bigint := 0;
    v_rates    bigint := 0;
    v_locks    bigint := 0;
    v          record;
BEGIN
    -- First, because it is the only step that can wait.
    IF p_retention IS NOT NULL THEN
        v_changes := helper.drop_changes(p_namespace, v_now - p_retention, p_limit);
    END IF;

    SELECT dropped_through INTO v_dropped FROM name_registry.namespaces WHERE namespace = p_namespace;
    FOR v IN
        SELECT position, effect FROM name_registry.effects
        WHERE namespace = p_namespace AND position <= v_dropped AND age(xmin) > v_age
        LIMIT p_limit FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.effects WHERE namespace = p_namespace AND position = v.position AND effect = v.effect;
        v_effects := v_effects + 1;
    END LOOP;

    FOR v IN
        SELECT name_key, kind, actor FROM name_registry.claims
        WHERE namespace = p_namespace AND ends_at <= v_now AND kind <> 'prepared'
        ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = v.name_key AND kind = v.kind AND actor = v.actor;
        v_claims := v_claims + 1;
    END LOOP;

    FOR v IN
        SELECT actor, request_id, part FROM name_registry.requests
        WHERE namespace = p_namespace AND ends_at <= v_now
        ORDER BY ends_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.requests
        WHERE namespace = p_namespace AND actor = v.actor AND request_id = v.request_id AND part = v.part;
        v_requests := v_requests + 1;
    END LOOP;

    FOR v IN
        SELECT actor, action FROM name_registry.rates
        WHERE namespace = p_namespace AND rested_at <= v_now
        ORDER BY rested_at LIMIT p_limit FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.rates
        WHERE namespace = p_namespace AND actor = v.actor AND action = v.action;
        v_rates := v_rates + 1;
    END LOOP;

    FOR v IN
        SELECT target FROM name_registry.locks
        WHERE namespace = p_namespace AND age(xmin) > v_age
        LIMIT p_limit FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.locks WHERE namespace = p_namespace AND target = v.target;
        v_locks := v_locks + 1;
    END LOOP;

    RETURN helper.answer(
        'applied', p_numbers => ARRAY[v_claims, v_requests, v_rates, v_locks, v_changes, v_effects]
    );
END $$;
