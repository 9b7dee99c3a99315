-- Registering again changes nothing, so a worker can do it at every start.
CREATE OR REPLACE FUNCTION name_registry.subscribe(
    p_namespace  text,
    p_key_scheme text,
    p_consumer   text,
    p_from_now   boolean
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n name_registry.namespaces;
BEGIN
    PERFORM FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    IF NOT FOUND THEN
        PERFORM name_registry.ensure_namespace(p_namespace, p_key_scheme);
        -- The lock that this takes also keeps retention from passing the new consumer.
        n := name_registry.number_changes(p_namespace, CASE WHEN p_from_now THEN NULL ELSE 0 END);
        INSERT INTO name_registry.consumers (namespace, consumer, position)
        VALUES (p_namespace, p_consumer, CASE WHEN p_from_now THEN n.last_position ELSE n.dropped_through END)
        ON CONFLICT DO NOTHING;
    END IF;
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
BEGIN
    INSERT INTO name_registry.effects VALUES (p_namespace, p_position, p_effect) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN name_registry.answer('replayed');
    END IF;

    -- Retention drops the mark with the change, but only after every consumer has handled it.
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace AND dropped_through >= p_position;
    RETURN name_registry.answer(CASE WHEN FOUND THEN 'replayed' ELSE 'applied' END);
END $$;
