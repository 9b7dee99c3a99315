-- The changes after a position, and the last position given. A null position asks for that alone.
CREATE OR REPLACE FUNCTION name_registry.read_events(p_namespace text, p_after bigint, p_limit integer)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n        name_registry.namespaces;
    v_oldest bigint;
    v_last   bigint;
BEGIN
    n := helper.number_changes(p_namespace, p_limit);
    v_oldest := coalesce(n.dropped_through, 0);
    v_last := coalesce(n.last_position, 0);
    IF p_after NOT BETWEEN v_oldest AND v_last THEN
        RETURN helper.answer('gap', p_numbers => ARRAY[v_oldest, v_last]);
    END IF;
    RETURN helper.answer(
        'applied',
        p_numbers => ARRAY[v_last],
        p_changes => helper.changes_after(p_namespace, p_after, p_limit)
    );
END $$;
