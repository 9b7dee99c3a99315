CREATE TYPE helper.lag AS (consumer text, unread bigint, oldest_unread interval);

-- How far behind each consumer is, counting at most `p_most` changes that have no position. It is STABLE
-- so that it reads one snapshot, in which no change is counted twice or missed.
CREATE FUNCTION helper.lags(p_namespace text, p_most integer) RETURNS SETOF helper.lag LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_unnumbered       bigint;
    v_first_unnumbered timestamptz;
    v_time             timestamptz;
    v                  record;
BEGIN
    SELECT count(*), min(changed_at) INTO v_unnumbered, v_first_unnumbered FROM (
        SELECT changed_at FROM name_registry.changes WHERE namespace = p_namespace AND position IS NULL
        ORDER BY changed_at LIMIT p_most
    ) AS unnumbered;

    FOR v IN
        SELECT consumer, position, last_position
        FROM name_registry.consumers JOIN name_registry.namespaces USING (namespace)
        WHERE namespace = p_namespace ORDER BY consumer
    LOOP
        SELECT changed_at INTO v_time FROM name_registry.changes WHERE namespace = p_namespace AND position = v.position + 1;
        RETURN NEXT ROW(
            v.consumer, v.last_position + v_unnumbered - v.position,
            coalesce(clock_timestamp() - coalesce(v_time, v_first_unnumbered), interval '0')
        )::helper.lag;
    END LOOP;
END $$;
