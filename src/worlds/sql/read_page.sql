-- These two are routines of one namespace, so that on Citus they run on its worker, with their settings.

-- Waits for the writers that lock no gate. The row is really updated, so that a writer with an older snapshot fails.
CREATE FUNCTION routine.lock_namespace(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM helper.keep_deadline(p_deadline);
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace FOR UPDATE;
    UPDATE name_registry.namespaces SET last_position = last_position WHERE namespace = p_namespace;
END $$;

-- Its rows are the text of an array of the table's row type.
CREATE TYPE helper.page AS (start helper.page_start, rows text, next helper.page_start);

-- The settings make that text mean the same in any database.
CREATE FUNCTION routine.move_read(
    p_namespace text,
    p_attempt   helper.attempt,
    p_start     helper.page_start,
    p_limit     integer,
    p_deadline  timestamptz,
    OUT hitch   helper.hitch,
    OUT value   helper.page
) LANGUAGE plpgsql SET DateStyle = 'ISO' SET TimeZone = 'UTC' SET bytea_output = 'hex' AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          record := helper.page_at(p_namespace, p_start, p_limit);
    v_rows     text;
BEGIN
    EXECUTE 'SELECT coalesce(array_agg(t)::text, ''{}'') FROM ' || v.rows INTO v_rows USING p_namespace;
    value := ROW(p_start, v_rows, v.next);

    -- This is checked after the read, to be sure that the namespace had not opened again when the rows were read.
    PERFORM FROM name_registry.moves
    WHERE namespace = p_namespace AND stage = 'leaving' AND copy_id = p_attempt.copy_id AND attempt = p_attempt.number;
    hitch := CASE WHEN NOT FOUND THEN helper.problem_with('not_moving') END;
END $$;
