-- 'applied' the first time and 'replayed' after that. A concurrent duplicate waits for the first.
CREATE OR REPLACE FUNCTION name_registry.mark_effect(
    p_namespace text,
    p_position  bigint,
    p_effect    text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n          name_registry.namespaces;
    v_is_first boolean := false;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    -- A snapshot that is older than the sweep of a mark still shows the mark.
    PERFORM FROM name_registry.effects WHERE namespace = p_namespace AND position = p_position AND effect = p_effect;
    IF NOT FOUND THEN
        INSERT INTO name_registry.effects VALUES (p_namespace, p_position, p_effect) ON CONFLICT DO NOTHING;
        v_is_first := FOUND;
    END IF;
    IF NOT v_is_first THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
        RETURN helper.answer('replayed');
    END IF;

    -- Once retention has dropped the change, having no mark proves nothing.
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF n.dropped_through >= p_position THEN
        RETURN helper.answer('gap', p_numbers => ARRAY[n.dropped_through, n.last_position]);
    END IF;
    RETURN helper.answer('applied');
END $$;
