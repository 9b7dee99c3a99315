-- Each attempt moves the actor's `rested_at` one step later. That time may be up to one window (`p_attempts` steps)
-- ahead of the clock. Returns how long the actor must wait, or null if the attempt is counted.
CREATE FUNCTION routine.throttle(
    p_namespace  text,
    p_key_scheme text,
    p_actor      text,
    p_action     text,
    p_attempts   integer,
    p_step       interval,
    p_deadline   timestamptz,
    OUT verdict  helper.verdict,
    OUT value    interval
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_rested_at timestamptz;
    v_now       timestamptz;
BEGIN
    -- The namespace must exist, because the sweeper finds its work by namespace.
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to IS NOT NULL;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme), helper.keep_deadline(p_deadline);
        verdict := helper.move_refusal(p_namespace);
        IF verdict.outcome IS NOT NULL THEN
            RETURN;
        END IF;
    END IF;

    INSERT INTO name_registry.rates AS r VALUES (p_namespace, p_actor, p_action, '-infinity')
    ON CONFLICT (namespace, actor, action) DO UPDATE SET rested_at = r.rested_at
    RETURNING r.rested_at INTO v_rested_at;

    v_now := clock_timestamp();
    v_rested_at := greatest(v_rested_at, v_now) + p_step;
    value := nullif(greatest((v_rested_at - p_step * p_attempts) - v_now, '0'), '0');
    IF value IS NULL THEN
        UPDATE name_registry.rates SET rested_at = v_rested_at WHERE namespace = p_namespace AND actor = p_actor AND action = p_action;
    END IF;
END $$;
