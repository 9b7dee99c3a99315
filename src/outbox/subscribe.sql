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
        PERFORM helper.await_standby_at_commit(p_namespace);
        RETURN helper.answer('applied');
    END IF;

    PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
    -- Really updated, so that retention waits and, from an older snapshot, cannot miss the consumer.
    UPDATE name_registry.namespaces SET last_position = last_position WHERE namespace = p_namespace
    RETURNING last_position INTO v_before;

    n := helper.number_changes(p_namespace, p_limit);
    IF p_from_now AND n.last_position - v_before = p_limit THEN
        RETURN helper.answer('backlog');
    END IF;

    n.last_position := CASE WHEN p_from_now THEN n.last_position ELSE n.dropped_through END;
    INSERT INTO name_registry.consumers (namespace, consumer, position)
    VALUES (p_namespace, p_consumer, n.last_position)
    ON CONFLICT DO NOTHING;
    RETURN helper.answer('applied');
END $$;
