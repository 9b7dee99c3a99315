-- Takes the next outbox positions for changes that are about to be written, and returns the position before them. A
-- reader then does not have to update each change to number it. Call this with the writers kept out, so that no writer
-- commits late.
--
-- Players wait while this runs. So it takes no positions and returns null if another transaction has locked the outbox,
-- or if many earlier changes would have to be numbered first. It is a routine for the same reason as `close_gates`.
CREATE FUNCTION routine.take_positions(p_namespace text, p_count integer, p_deadline timestamptz)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    is_limited    boolean := helper.limit_waits(p_deadline);
    -- Enough to catch up after a batch that got no positions.
    v_most_behind integer := 2 * p_count;
    v_after       bigint;
BEGIN
    PERFORM FROM name_registry.changes WHERE namespace = p_namespace AND position IS NULL
    ORDER BY changed_at OFFSET v_most_behind LIMIT 1;
    IF FOUND THEN
        RETURN NULL;
    END IF;
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    PERFORM helper.number_changes(p_namespace, v_most_behind);
    UPDATE name_registry.namespaces SET last_position = last_position + p_count WHERE namespace = p_namespace
    RETURNING last_position - p_count INTO v_after;
    RETURN v_after;
END $$;
