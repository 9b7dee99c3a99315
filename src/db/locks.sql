-- The one way to lock. A write shares a gate of its namespace, and then locks rows for its actors and owners,
-- and then rows for its names' keys. It reads the clock only after its last lock.
--
-- PostgreSQL lets newcomers overtake a transaction that waits for a row. So before each of these locks, a write
-- queues for an advisory lock, which is fair. The queue only sets the order: the rows keep writers apart.

-- A lock is a hash. Within each step, locks are taken in rising order, and a null is no lock.
CREATE FUNCTION helper.actor_lock(p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_actor COLLATE "C", 1)
$$;

CREATE FUNCTION helper.two_locks(p_one bigint, p_other bigint) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY[least(p_one, p_other), CASE WHEN p_one <> p_other THEN greatest(p_one, p_other) END];
END $$;

CREATE FUNCTION helper.subject_locks(p_actor text, p_owner text) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.two_locks(helper.actor_lock(p_actor), hashtextextended(p_owner COLLATE "C", 2))
$$;

-- A name whose two keys are equal needs one lock, and all the tags of a name share it.
CREATE FUNCTION helper.name_locks(p_name_key text, p_look_key text) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.two_locks(
        hashtextextended(split_part(p_name_key COLLATE "C", '#', 1), 3),
        hashtextextended(split_part(p_look_key COLLATE "C", '#', 1), 3)
    )
$$;

-- For a step with more than one subject or name.
CREATE FUNCTION helper.in_lock_order(p_locks bigint[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT lock FROM unnest(p_locks) AS lock WHERE lock IS NOT NULL ORDER BY 1);
END $$;

-- The advisory locks. No seed is one that a host would use for a hash of the same text.
CREATE FUNCTION helper.queue_key(p_namespace text, p_lock bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_namespace COLLATE "C", p_lock)
$$;

CREATE FUNCTION helper.gate_queue_key(p_namespace text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.queue_key(p_namespace, 7953758699073463655)
$$;

CREATE FUNCTION helper.in_flight_key(p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT 7953758699073463656 + (helper.actor_lock(p_actor) & 63)
$$;

-- Advisory locks live in shared memory, so a transaction queues for about 64, and then goes on without.
CREATE FUNCTION helper.queued_so_far() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(nullif(current_setting('name_registry.queued', true), '')::bigint, 0)
$$;

CREATE FUNCTION helper.has_room_to_queue(p_queued bigint) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_queued <= 64
$$;

CREATE FUNCTION helper.may_queue(p_locks integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- A transaction's first write needs no count.
    IF p_locks <= 8 AND pg_current_xact_id_if_assigned() IS NULL THEN
        RETURN true;
    END IF;
    RETURN helper.has_room_to_queue(set_config('name_registry.queued', (helper.queued_so_far() + p_locks + 1)::text, true)::bigint);
END $$;

CREATE TYPE helper.queue_mode AS ENUM ('shared', 'exclusive');

-- Always returns true.
CREATE FUNCTION helper.wait_in_queue(p_key bigint, p_mode helper.queue_mode, p_deadline timestamptz)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.set_lock_timeout(p_deadline);
    IF p_mode = 'shared' THEN
        PERFORM pg_advisory_xact_lock_shared(p_key);
    ELSE
        PERFORM pg_advisory_xact_lock(p_key);
    END IF;
    RETURN helper.set_lock_timeout(p_deadline);
END $$;

-- For a request whose place in the queue others cannot see: it has none, or has it on a Citus worker. It shares one
-- of 64 advisory locks instead. Always returns true.
CREATE FUNCTION helper.show_in_flight(p_actor text, p_deadline timestamptz) RETURNS boolean LANGUAGE sql AS $$
    SELECT helper.wait_in_queue(helper.in_flight_key(p_actor), 'shared', p_deadline)
$$;

-- Whether another transaction may have a request of this actor's that is still to commit. It keeps no lock.
CREATE FUNCTION helper.is_in_flight(p_namespace text, p_actor text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_queue bigint := helper.queue_key(p_namespace, helper.actor_lock(p_actor));
    v_shown bigint := helper.in_flight_key(p_actor);
BEGIN
    -- One expression, so that no cancel can come between taking a lock and giving it back.
    RETURN NOT (
        pg_try_advisory_lock_shared(v_queue) AND pg_advisory_unlock_shared(v_queue)
        AND pg_try_advisory_lock(v_shown) AND pg_advisory_unlock(v_shown)
    );
END $$;

-- What a write learns as it begins.
CREATE TYPE helper.entry AS (
    -- Set if the write is over: the namespace is closed, or the request has had its answer.
    verdict        helper.verdict,
    -- The change that the request made then.
    change         helper.change,
    -- No other writer has had the watched locks, and no import the gates, since the caller looked at the name.
    is_undisturbed boolean
);

-- Each row is really updated, so that a REPEATABLE READ rival fails instead of missing this write.
--
-- The sweeper leaves a row alone while any call that began before its last use is running. So if a watched row
-- is not there, nobody has had it since this call began. A reservation leaves its id in its rows, so if its
-- commit finds the id there, nobody has had them in between.
CREATE FUNCTION helper.lock(
    p_namespace  text,
    p_key_scheme text,
    p_locks      bigint[],
    p_deadline   timestamptz,
    p_watched    bigint[] DEFAULT NULL,
    -- The reservation that the caller is to make, or the one that it is to redeem and when that was made.
    p_reserves   uuid DEFAULT NULL,
    p_redeems    uuid DEFAULT NULL,
    p_looked_at  timestamptz DEFAULT NULL
) RETURNS helper.entry LANGUAGE plpgsql AS $$
DECLARE
    v_is_queued   boolean := helper.may_queue(cardinality(p_locks));
    v_gate        integer := pg_backend_pid() % helper.gate_count();
    v_is_open     boolean;
    v_calm_since  timestamptz;
    v_are_as_left boolean;
BEGIN
    IF v_is_queued AND NOT pg_try_advisory_xact_lock_shared(helper.gate_queue_key(p_namespace)) THEN
        PERFORM helper.wait_in_queue(helper.gate_queue_key(p_namespace), 'shared', p_deadline);
    END IF;
    SELECT open_to = p_key_scheme, calm_since INTO v_is_open, v_calm_since
    FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
        IF NOT FOUND THEN
            RAISE serialization_failure USING MESSAGE = 'the snapshot is older than the gates of the namespace';
        END IF;
    END IF;

    WITH locked AS (
        INSERT INTO name_registry.write_locks AS l (namespace, target, reservation, was_undisturbed)
        SELECT p_namespace, lock, p_reserves, p_redeems IS NULL
        FROM unnest(p_locks) AS lock
        WHERE CASE
            WHEN lock IS NULL THEN false
            WHEN NOT v_is_queued OR pg_try_advisory_xact_lock(helper.queue_key(p_namespace, lock)) THEN helper.keep_deadline(p_deadline)
            ELSE helper.wait_in_queue(helper.queue_key(p_namespace, lock), 'exclusive', p_deadline)
        END
        ON CONFLICT (namespace, target) DO UPDATE
        SET reservation = excluded.reservation, was_undisturbed = (l.reservation = p_redeems) IS TRUE
        RETURNING target, was_undisturbed
    )
    SELECT false INTO v_are_as_left FROM locked WHERE NOT was_undisturbed AND target = ANY (p_watched);

    IF helper.keep_deadline(p_deadline) AND v_is_open THEN
        RETURN ROW(
            NULL, NULL, (v_calm_since < coalesce(p_looked_at, statement_timestamp()) AND NOT FOUND) IS TRUE
        )::helper.entry;
    END IF;
    RETURN ROW(helper.namespace_refusal(p_namespace, p_key_scheme), NULL, false)::helper.entry;
END $$;
