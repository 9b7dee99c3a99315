-- Locks and their queues. In `begin_write`, a write takes a shared lock on a gate of its namespace. Then it locks rows
-- for its actors and owners, and then rows for the keys of its names. It reads the clock only after its last lock.
--
-- PostgreSQL lets newcomers overtake a transaction that waits for a row. So before each of these locks, a write
-- queues for an advisory lock, which is fair. The queue only sets the order: the rows keep writers apart.

-- A lock is identified by a hash, and a null means no lock. Within each step, locks are taken in rising order. An
-- actor's hash is negative and an owner's is not, so the two locks of a subject need no sorting.
CREATE FUNCTION helper.actor_lock(p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_actor COLLATE "C", 1) | (1::bigint << 63)
$$;

CREATE FUNCTION helper.subject_locks(p_actor text, p_owner text) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[helper.actor_lock(p_actor), hashtextextended(p_owner COLLATE "C", 2) & ~(1::bigint << 63)]
$$;

CREATE FUNCTION helper.key_lock(p_key text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(split_part(p_key COLLATE "C", '#', 1), 3)
$$;

-- A name whose two keys are equal needs only one lock. Names that differ only in their tags have the same locks.
CREATE FUNCTION helper.name_locks(p_name_key text, p_look_key text) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_one   bigint := helper.key_lock(p_name_key);
    v_other bigint := helper.key_lock(p_look_key);
BEGIN
    IF v_one = v_other THEN
        RETURN ARRAY[v_one];
    ELSIF v_one < v_other THEN
        RETURN ARRAY[v_one, v_other];
    END IF;
    RETURN ARRAY[v_other, v_one];
END $$;

-- For a step with more than one subject or name.
CREATE FUNCTION helper.in_lock_order(p_locks bigint[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT DISTINCT lock FROM unnest(p_locks) AS lock WHERE lock IS NOT NULL ORDER BY 1);
END $$;

-- This hash is also the key of the queue for the namespace's gates. The seed is unusual, so that it does not collide
-- with a hash that the host makes of the same text.
CREATE FUNCTION helper.namespace_hash(p_namespace text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_namespace COLLATE "C", 7953758699073463655)
$$;

CREATE FUNCTION helper.queue_key(p_namespace_hash bigint, p_lock bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT p_namespace_hash # p_lock
$$;

-- Advisory locks use shared memory, which is limited. So a transaction takes about 64 places in queues, and then takes
-- its locks without queueing.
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

CREATE FUNCTION helper.actors_queue(p_namespace text, p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.queue_key(helper.namespace_hash(p_namespace), helper.actor_lock(p_actor))
$$;

-- A sign is a shared advisory lock which shows that a request is in progress. A request takes a sign if others may not
-- see its place in the queue, because that place is on a Citus worker or because it has no place. Each actor has its
-- own sign. There are also 64 common signs, and many actors have the same common sign.
CREATE FUNCTION helper.own_sign(p_queue bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT ~p_queue
$$;

CREATE FUNCTION helper.common_sign(p_queue bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT 7953758699073463656 + (p_queue & 63)
$$;

CREATE FUNCTION helper.show_in_flight(p_namespace text, p_actor text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_queue bigint := helper.actors_queue(p_namespace, p_actor);
BEGIN
    PERFORM helper.wait_in_queue(
        CASE WHEN helper.may_queue(0) THEN helper.own_sign(v_queue) ELSE helper.common_sign(v_queue) END, 'shared', p_deadline
    );
END $$;

-- Whether another transaction may be carrying out a request of this actor that has not committed yet. This keeps no
-- lock.
CREATE FUNCTION helper.is_in_flight(p_namespace text, p_actor text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_queue  bigint := helper.actors_queue(p_namespace, p_actor);
    v_own    bigint := helper.own_sign(v_queue);
    v_common bigint := helper.common_sign(v_queue);
BEGIN
    -- This is one expression, so that the query cannot be cancelled between taking a lock and releasing it.
    RETURN NOT (
        pg_try_advisory_lock_shared(v_queue) AND pg_advisory_unlock_shared(v_queue)
        AND pg_try_advisory_lock(v_own) AND pg_advisory_unlock(v_own)
        AND pg_try_advisory_lock(v_common) AND pg_advisory_unlock(v_common)
    );
END $$;
