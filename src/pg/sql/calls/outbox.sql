-- Registering again changes nothing, so a worker can do it at every start. To start from now, the
-- backlog must be numbered first: 'backlog' asks for another call.
CREATE OR REPLACE FUNCTION name_registry.subscribe(
    p_namespace  text,
    p_key_scheme text,
    p_consumer   text,
    p_from_now   boolean,
    p_limit      integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n        name_registry.namespaces;
    v_before bigint;
BEGIN
    PERFORM FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    IF FOUND THEN
        RETURN name_registry.answer('applied');
    END IF;

    PERFORM name_registry.ensure_namespace(p_namespace, p_key_scheme);
    -- Really updated, so that retention waits and, from an older snapshot, cannot miss the consumer.
    UPDATE name_registry.namespaces SET last_position = last_position WHERE namespace = p_namespace
    RETURNING last_position INTO v_before;

    n := name_registry.number_changes(p_namespace, p_limit);
    IF p_from_now AND n.last_position - v_before = p_limit THEN
        RETURN name_registry.answer('backlog');
    END IF;

    n.last_position := CASE WHEN p_from_now THEN n.last_position ELSE n.dropped_through END;
    INSERT INTO name_registry.consumers (namespace, consumer, position)
    VALUES (p_namespace, p_consumer, n.last_position)
    ON CONFLICT DO NOTHING;
    RETURN name_registry.answer('applied');
END $$;

CREATE OR REPLACE FUNCTION name_registry.unsubscribe(p_namespace text, p_consumer text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    RETURN name_registry.answer('applied');
END $$;

-- Leases the consumer's next changes to one worker. While the lease runs others get none, which
-- keeps the order.
CREATE OR REPLACE FUNCTION name_registry.poll(
    p_namespace text,
    p_consumer  text,
    p_limit     integer,
    p_lease     interval
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n         name_registry.namespaces := name_registry.number_changes(p_namespace, p_limit);
    c         name_registry.consumers;
    v_changes name_registry.change[];
BEGIN
    SELECT * INTO c FROM name_registry.consumers
    WHERE namespace = p_namespace AND consumer = p_consumer
    FOR UPDATE;

    IF NOT FOUND THEN
        RETURN name_registry.answer('unknown_consumer');
    ELSIF c.position >= n.last_position OR c.leased_until > clock_timestamp() THEN
        RETURN name_registry.answer('applied');
    END IF;

    v_changes := name_registry.changes_after(p_namespace, c.position, p_limit);
    c.lease := gen_random_uuid();
    c.leased_until := clock_timestamp() + p_lease;
    UPDATE name_registry.consumers SET lease = c.lease, leased_until = c.leased_until
    WHERE namespace = p_namespace AND consumer = p_consumer;
    RETURN name_registry.answer('applied', c.leased_until, p_id => c.lease, p_changes => v_changes);
END $$;

-- Ends a lease, and moves the consumer to `p_through` if that is given. A lease that has passed
-- to another worker changes nothing.
CREATE OR REPLACE FUNCTION name_registry.end_lease(
    p_namespace text,
    p_consumer  text,
    p_lease     uuid,
    p_through   bigint
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_registry.consumers
    SET position = greatest(position, p_through), lease = NULL, leased_until = NULL
    WHERE namespace = p_namespace AND consumer = p_consumer AND lease = p_lease;

    RETURN name_registry.answer(CASE WHEN FOUND OR p_through IS NULL THEN 'applied' ELSE 'lease_lost' END);
END $$;

-- The changes after a position, and the last position given. A null position asks for that alone.
CREATE OR REPLACE FUNCTION name_registry.read_events(p_namespace text, p_after bigint, p_limit integer)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n        name_registry.namespaces := name_registry.number_changes(p_namespace, p_limit);
    v_oldest bigint := coalesce(n.dropped_through, 0);
    v_last   bigint := coalesce(n.last_position, 0);
BEGIN
    IF p_after NOT BETWEEN v_oldest AND v_last THEN
        RETURN name_registry.answer('gap', p_numbers => ARRAY[v_oldest, v_last]);
    END IF;
    RETURN name_registry.answer(
        'applied',
        p_numbers => ARRAY[v_last],
        p_changes => name_registry.changes_after(p_namespace, p_after, p_limit)
    );
END $$;

-- 'applied' the first time and 'replayed' after that. A concurrent duplicate waits for the first.
CREATE OR REPLACE FUNCTION name_registry.mark_effect(p_namespace text, p_position bigint, p_effect text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n name_registry.namespaces;
BEGIN
    -- A snapshot that is older than the sweep of a mark still shows the mark.
    PERFORM FROM name_registry.effects WHERE namespace = p_namespace AND position = p_position AND effect = p_effect;
    IF FOUND THEN
        RETURN name_registry.answer('replayed');
    END IF;

    INSERT INTO name_registry.effects VALUES (p_namespace, p_position, p_effect) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN name_registry.answer('replayed');
    END IF;

    -- Once retention has dropped the change, having no mark proves nothing.
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF n.dropped_through >= p_position THEN
        RETURN name_registry.answer('gap', p_numbers => ARRAY[n.dropped_through, n.last_position]);
    END IF;
    RETURN name_registry.answer('applied');
END $$;
