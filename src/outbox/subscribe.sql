-- Registering again changes nothing, so a worker can do it at every start. To start from now, the
-- backlog must be numbered first: 'backlog' asks for another call.
CREATE OR REPLACE FUNCTION name_registry.subscribe(
    p_namespace  text,
    p_key_scheme text,
    p_consumer   text,
    p_from_now   boolean,
    p_limit      integer,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_position bigint;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    IF FOUND THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
        RETURN helper.answer('applied');
    END IF;

    PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
    -- Really updated, so that retention waits and, from an older snapshot, cannot miss the consumer.
    UPDATE name_registry.namespaces SET last_position = last_position WHERE namespace = p_namespace
    RETURNING dropped_through INTO v_position;

    IF p_from_now THEN
        IF helper.number_changes(p_namespace, p_limit) = p_limit THEN
            RETURN helper.answer('backlog');
        END IF;
        v_position := helper.last_position(p_namespace);
    END IF;

    INSERT INTO name_registry.consumers (namespace, consumer, position) VALUES (p_namespace, p_consumer, v_position)
    ON CONFLICT DO NOTHING;
    RETURN helper.answer('applied');
END $$;
