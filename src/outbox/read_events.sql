-- The changes after a position, and the last position given. With a null position, 0.1.0 asks for
-- the head.
CREATE OR REPLACE FUNCTION name_registry.read_events(
    p_namespace text,
    p_after     bigint,
    p_limit     integer,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_changes name_registry.change[];
    v_oldest  bigint;
    v_last    bigint;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM helper.number_for_reader(p_namespace, p_after, p_limit);
    v_changes := helper.changes_after(p_namespace, p_after, p_limit);

    -- Read afterwards, because retention may have dropped some of them meanwhile.
    SELECT coalesce(max(dropped_through), 0), coalesce(max(last_position), 0) INTO v_oldest, v_last
    FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF p_after NOT BETWEEN v_oldest AND v_last THEN
        RETURN helper.answer('gap', p_numbers => ARRAY[v_oldest, v_last]);
    END IF;

    IF p_after IS DISTINCT FROM v_last THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
    END IF;
    RETURN helper.answer('applied', p_numbers => ARRAY[v_last], p_changes => v_changes);
END $$;
