-- The one way to lock. A write shares a gate of its namespace, and then locks rows for its actors and owners,
-- and then rows for its names' keys. It reads the clock only after its last lock.
--
-- PostgreSQL lets newcomers overtake a transaction that waits for a row. So before each of these locks, a write
-- queues for an advisory lock, which is fair. The queue only sets the order: the rows keep writers apart.

-- A lock is a hash. Within each step, locks are taken in rising order, and a null is no lock. An actor's is
-- negative and an owner's is not, so a subject's two are in order as they stand.
CREATE FUNCTION helper.actor_lock(p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_actor COLLATE "C", 1) | (1::bigint << 63)
$$;

CREATE FUNCTION helper.subject_locks(p_actor text, p_owner text) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[helper.actor_lock(p_actor), hashtextextended(p_owner COLLATE "C", 2) & ~(1::bigint << 63)]
$$;

CREATE FUNCTION helper.key_lock(p_key text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(split_part(p_key COLLATE "C", '#', 1), 3)
$$;

-- A name whose two keys are equal needs one lock, and all the tags of a name share it.
CREATE FUNCTION helper.name_locks(p_name_key text, p_look_key text) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_one   bigint := helper.key_lock(p_name_key);
    v_other bigint := helper.key_lock(p_look_key);
BEGIN
    RETURN CASE WHEN v_one = v_other THEN ARRAY[v_one] ELSE ARRAY[least(v_one, v_other), greatest(v_one, v_other)] END;
END $$;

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

-- Advisory locks live in shared memory, so a transaction queues for about 64, and then goes on without.
CREATE FUNCTION helper.queued_so_far() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(nullif(current_setting('name_registry.queued', true), '')::bigint, 0)
$$;

CREATE FUNCTION helper.has_room_to_queue(p_queued bigint) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_queued <= 64
$$;

CREATE FUNCTION helper.may_queue(p_locks integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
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

-- A request shares one of these where others may not see its place in the queue: it has its places on Citus
-- workers, or has none. Many actors have the same one of the second kind, of which there are only 64.
CREATE FUNCTION helper.own_sign(p_namespace text, p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT ~helper.queue_key(p_namespace, helper.actor_lock(p_actor))
$$;

CREATE FUNCTION helper.common_sign(p_namespace text, p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT 7953758699073463656 + (helper.own_sign(p_namespace, p_actor) & 63)
$$;

CREATE FUNCTION helper.show_in_flight(p_namespace text, p_actor text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.wait_in_queue(
        CASE WHEN helper.may_queue(0) THEN helper.own_sign(p_namespace, p_actor) ELSE helper.common_sign(p_namespace, p_actor) END,
        'shared', p_deadline
    );
END $$;

-- Whether another transaction may have a request of this actor's that is still to commit. It keeps no lock.
CREATE FUNCTION helper.is_in_flight(p_namespace text, p_actor text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_queue  bigint := helper.queue_key(p_namespace, helper.actor_lock(p_actor));
    v_own    bigint := helper.own_sign(p_namespace, p_actor);
    v_common bigint := helper.common_sign(p_namespace, p_actor);
BEGIN
    -- One expression, so that no cancel can come between taking a lock and giving it back.
    RETURN NOT (
        pg_try_advisory_lock_shared(v_queue) AND pg_advisory_unlock_shared(v_queue)
        AND pg_try_advisory_lock(v_own) AND pg_advisory_unlock(v_own)
        AND pg_try_advisory_lock(v_common) AND pg_advisory_unlock(v_common)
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
    -- The reservation that the caller is to make, or the one that it is to redeem.
    p_reserves   uuid DEFAULT NULL,
    p_redeems    uuid DEFAULT NULL
) RETURNS helper.entry LANGUAGE plpgsql AS $$
DECLARE
    v_gate         integer := pg_backend_pid() % helper.gate_count();
    v_is_queued    boolean := true;
    v_is_open      boolean;
    v_calm_since   timestamptz;
    v_is_disturbed boolean;
BEGIN
    -- A transaction's first write needs no count.
    IF cardinality(p_locks) > 8 OR pg_current_xact_id_if_assigned() IS NOT NULL THEN
        v_is_queued := helper.may_queue(cardinality(p_locks));
    END IF;
    IF v_is_queued AND NOT pg_try_advisory_xact_lock_shared(helper.gate_queue_key(p_namespace)) THEN
        PERFORM helper.wait_in_queue(helper.gate_queue_key(p_namespace), 'shared', p_deadline);
    END IF;
    SELECT open_to = p_key_scheme, calm_since INTO v_is_open, v_calm_since
    FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    END IF;

    WITH locked AS (
        INSERT INTO name_registry.write_locks AS l (namespace, target, reservation, calm_since, was_undisturbed)
        SELECT p_namespace, lock, p_reserves, v_calm_since, p_redeems IS NULL
        FROM unnest(p_locks) AS lock
        WHERE CASE
            WHEN lock IS NULL THEN false
            WHEN NOT v_is_queued OR pg_try_advisory_xact_lock(helper.queue_key(p_namespace, lock)) THEN helper.keep_deadline(p_deadline)
            ELSE helper.wait_in_queue(helper.queue_key(p_namespace, lock), 'exclusive', p_deadline)
        END
        ON CONFLICT (namespace, target) DO UPDATE
        SET reservation = excluded.reservation, calm_since = excluded.calm_since,
            was_undisturbed = (l.reservation = p_redeems AND l.calm_since = excluded.calm_since) IS TRUE
        RETURNING target, was_undisturbed
    )
    SELECT true INTO v_is_disturbed FROM locked WHERE NOT was_undisturbed AND target = ANY (p_watched);

    IF helper.keep_deadline(p_deadline) AND v_is_open THEN
        IF v_is_disturbed IS NULL AND v_calm_since < statement_timestamp() THEN
            RETURN ROW(NULL, NULL, true)::helper.entry;
        END IF;
        RETURN ROW(NULL, NULL, false)::helper.entry;
    END IF;
    RETURN ROW(helper.namespace_refusal(p_namespace, p_key_scheme), NULL, false)::helper.entry;
END $$;
