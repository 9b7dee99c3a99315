-- Each attempt moves the actor's time of rest one step on; it may run a window ahead of the clock.
-- Returns how long the actor must wait, or null if the attempt is counted.
CREATE FUNCTION routine.throttle(
    p_namespace  text,
    p_key_scheme text,
    p_actor      text,
    p_action     text,
    p_attempts   integer,
    p_step       interval,
    p_deadline   timestamptz
) RETURNS interval LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_rested_at timestamptz;
    v_now       timestamptz;
    v_wait      interval;
BEGIN
    -- The sweeper finds its work by namespace.
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme), helper.keep_deadline(p_deadline);
    END IF;

    INSERT INTO name_registry.rates AS r VALUES (p_namespace, p_actor, p_action, '-infinity')
    ON CONFLICT (namespace, actor, action) DO UPDATE SET rested_at = r.rested_at
    RETURNING r.rested_at INTO v_rested_at;

    v_now := clock_timestamp();
    v_rested_at := greatest(v_rested_at, v_now) + p_step;
    v_wait := (v_rested_at - p_step * p_attempts) - v_now;
    IF v_wait > interval '0' THEN
        RETURN v_wait;
    END IF;

    UPDATE name_registry.rates SET rested_at = v_rested_at
    WHERE namespace = p_namespace AND actor = p_actor AND action = p_action;
    RETURN NULL;
END $$;
