-- How every write begins: it locks, and then looks for an earlier answer to its request, if it has one.
-- Returns that answer or the namespace's refusal, either of which ends the write. Otherwise it returns null, or
-- 'undisturbed' if no other writer has had the watched locks, and no import the gates, since the caller looked.
--
-- Each row is really updated, so that a REPEATABLE READ rival fails instead of missing this write.
--
-- The sweeper leaves a row alone while any call that began before its last use is running. So if a watched row
-- is not there, nobody has had it since this call began. A reservation leaves its id in its rows, so if its
-- commit finds the id there, nobody has had them in between.
CREATE FUNCTION helper.begin_write(
    p_namespace  text,
    p_key_scheme text,
    p_request    helper.request,
    p_locks      bigint[],
    p_deadline   timestamptz,
    p_watched    bigint[] DEFAULT NULL,
    -- The reservation that the caller is to make, or the one that it is to redeem.
    p_reserves   uuid DEFAULT NULL,
    p_redeems    uuid DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_gate         integer := pg_backend_pid() % helper.gate_count();
    v_hash         bigint := helper.namespace_hash(p_namespace);
    v_is_unqueued  boolean;
    v_is_open      boolean;
    v_calm_since   timestamptz;
    v_is_disturbed boolean;
    v_first        helper.verdict;
BEGIN
    -- A transaction's first write needs no count.
    IF cardinality(p_locks) > 8 OR pg_current_xact_id_if_assigned() IS NOT NULL THEN
        v_is_unqueued := NOT helper.may_queue(cardinality(p_locks));
    END IF;
    IF v_is_unqueued IS NOT TRUE AND NOT pg_try_advisory_xact_lock_shared(v_hash) THEN
        PERFORM helper.wait_in_queue(v_hash, 'shared', p_deadline);
    END IF;
    SELECT open_to = p_key_scheme, calm_since INTO v_is_open, v_calm_since
    FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    END IF;

    WITH locked AS (
        INSERT INTO name_registry.write_locks AS l (namespace_hash, target, namespace, reservation, calm_since, was_undisturbed)
        SELECT v_hash, lock, p_namespace, p_reserves, v_calm_since, p_redeems IS NULL
        FROM unnest(p_locks) AS lock
        WHERE CASE
            WHEN lock IS NULL THEN false
            WHEN v_is_unqueued OR pg_try_advisory_xact_lock(helper.queue_key(v_hash, lock)) THEN helper.keep_deadline(p_deadline)
            ELSE helper.wait_in_queue(helper.queue_key(v_hash, lock), 'exclusive', p_deadline)
        END
        ON CONFLICT (namespace_hash, target, namespace) DO UPDATE
        SET reservation = excluded.reservation, calm_since = excluded.calm_since,
            was_undisturbed = (l.reservation = p_redeems AND l.calm_since = excluded.calm_since) IS TRUE
        RETURNING target, was_undisturbed
    )
    SELECT true INTO v_is_disturbed FROM locked WHERE NOT was_undisturbed AND target = ANY (p_watched);

    IF helper.keep_deadline(p_deadline) AND p_request.id IS NOT NULL THEN
        IF v_is_unqueued THEN
            PERFORM helper.show_in_flight(p_namespace, p_request.actor, p_deadline);
        END IF;
        PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
        IF FOUND THEN
            v_first := helper.replay(p_namespace, p_request, p_deadline);
        END IF;
    END IF;

    IF v_is_open AND v_calm_since < statement_timestamp() AND p_watched IS NOT NULL AND v_is_disturbed IS NULL AND v_first IS NULL THEN
        RETURN helper.answer('undisturbed');
    END IF;
    RETURN coalesce(v_first, CASE WHEN v_is_open IS NOT TRUE THEN helper.namespace_refusal(p_namespace, p_key_scheme) END);
END $$;

-- For a write with no request, or one that learns its names only after it has begun. Returns the namespace's refusal.
CREATE FUNCTION helper.lock(p_namespace text, p_key_scheme text, p_locks bigint[], p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE sql AS $$
    SELECT helper.begin_write(p_namespace, p_key_scheme, NULL, p_locks, p_deadline)
$$;

-- A refusal that was found without locks may be the answer only where a write could begin. The long way round
-- gives a closed namespace its answer, and a standby its error.
CREATE FUNCTION helper.takes_writes(p_namespace text, p_key_scheme text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = p_key_scheme;
    RETURN FOUND AND current_setting('transaction_read_only') = 'off';
END $$;

-- Whether a refusal that was just found without locks may be the answer, so that the write need not begin.
-- The request is looked for after the refusal was found, so its own success is never reported as an obstacle.
CREATE FUNCTION helper.may_refuse_early(p_namespace text, p_key_scheme text, p_request helper.request)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- A first copy that is still to commit may have passed before the obstacle was there.
    IF helper.is_in_flight(p_namespace, p_request.actor) THEN
        RETURN false;
    END IF;
    PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
    RETURN NOT FOUND AND helper.takes_writes(p_namespace, p_key_scheme);
END $$;
