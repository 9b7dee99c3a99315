-- For readers whose positions the database keeps.

-- Registering again changes nothing, so a worker can register at every start. To start from now, the backlog must be
-- numbered first. Returns true if the consumer is registered, and false if another call is needed.
CREATE FUNCTION routine.subscribe(
    p_namespace  text,
    p_key_scheme text,
    p_consumer   text,
    p_from_now   boolean,
    p_limit      integer,
    p_deadline   timestamptz,
    OUT verdict  helper.verdict,
    OUT value    boolean
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_position bigint;
BEGIN
    value := true;
    PERFORM FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    IF FOUND THEN
        verdict := helper.absence_refusal(p_namespace);
        PERFORM helper.await_standby_at_commit(p_namespace);
        RETURN;
    END IF;

    PERFORM helper.ensure_namespace(p_namespace, p_key_scheme), helper.keep_deadline(p_deadline);
    -- The row is really updated, so that retention waits for this transaction, and cannot miss the consumer even from
    -- an older snapshot.
    UPDATE name_registry.namespaces SET last_position = last_position WHERE namespace = p_namespace
    RETURNING dropped_through INTO v_position;
    verdict := helper.move_refusal(p_namespace);

    IF verdict.outcome IS NOT NULL THEN
        RETURN;
    ELSIF p_from_now THEN
        IF helper.number_changes(p_namespace, p_limit) = p_limit THEN
            value := false;
            RETURN;
        END IF;
        v_position := helper.last_position(p_namespace);
    END IF;

    INSERT INTO name_registry.consumers (namespace, consumer, position) VALUES (p_namespace, p_consumer, v_position)
    ON CONFLICT DO NOTHING;
END $$;

CREATE FUNCTION routine.unsubscribe(p_namespace text, p_consumer text, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_refusal  helper.verdict := helper.refusal_or_hold_off_moves(p_namespace);
BEGIN
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN v_refusal;
    END IF;
    DELETE FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;

CREATE TYPE helper.lease AS (id uuid, until timestamptz);

-- Leases the consumer's next changes to one worker. Other workers get no changes during the lease, which keeps the
-- changes in order. The first row has the lease or a refusal, and each of the other rows has an event.
CREATE FUNCTION routine.poll(p_namespace text, p_consumer text, p_limit integer, p_length interval, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, granted helper.lease, event helper.event) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_position bigint;
    v_until    timestamptz;
    v_id       uuid;
    v_events   helper.event[];
BEGIN
    SELECT position, leased_until INTO v_position, v_until FROM name_registry.consumers
    WHERE namespace = p_namespace AND consumer = p_consumer;
    verdict := coalesce(helper.move_refusal(p_namespace), CASE WHEN NOT FOUND THEN helper.answer('unknown_consumer') END);
    -- During a move a worker gets no changes and no error. So its loop goes on until it is told where the namespace
    -- went.
    IF verdict.outcome = 'moving' THEN
        RETURN;
    ELSIF verdict.outcome IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    ELSIF v_until > clock_timestamp() THEN
        RETURN;
    END IF;

    PERFORM helper.number_for_reader(p_namespace, v_position, p_limit, p_deadline);
    IF v_position >= helper.last_position(p_namespace) THEN
        RETURN;
    END IF;

    -- A locked row is another worker's, which is taking a lease or acknowledging one.
    SELECT position, leased_until INTO v_position, v_until FROM name_registry.consumers
    WHERE namespace = p_namespace AND consumer = p_consumer FOR UPDATE SKIP LOCKED;
    IF NOT FOUND OR v_until > clock_timestamp() THEN
        RETURN;
    END IF;

    v_events := helper.events_after(p_namespace, v_position, p_limit);
    IF cardinality(v_events) = 0 THEN
        RETURN;
    END IF;

    v_id := gen_random_uuid();
    v_until := clock_timestamp() + p_length;
    UPDATE name_registry.consumers SET lease = v_id, leased_until = v_until WHERE namespace = p_namespace AND consumer = p_consumer;
    granted := ROW(v_id, v_until);
    RETURN NEXT;
    granted := NULL;
    FOREACH event IN ARRAY v_events LOOP
        RETURN NEXT;
    END LOOP;
END $$;

-- Ends a lease, and moves the consumer to `p_through` if that is given. If the lease has passed to another worker,
-- nothing changes.
CREATE FUNCTION routine.end_lease(p_namespace text, p_consumer text, p_lease uuid, p_through bigint, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_refusal  helper.verdict := helper.refusal_or_hold_off_moves(p_namespace);
BEGIN
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN v_refusal;
    END IF;
    PERFORM helper.await_standby_at_commit(p_namespace);
    UPDATE name_registry.consumers SET position = greatest(position, p_through), lease = NULL, leased_until = NULL
    WHERE namespace = p_namespace AND consumer = p_consumer AND lease = p_lease;
    RETURN CASE WHEN FOUND OR p_through IS NULL THEN helper.answer('applied') ELSE helper.answer('lease_lost') END;
END $$;
