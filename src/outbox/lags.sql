-- In microseconds.
CREATE OR REPLACE FUNCTION helper.age_of(p_time timestamptz) RETURNS bigint LANGUAGE sql AS $$
    SELECT (extract(epoch FROM clock_timestamp() - p_time) * 1000000)::bigint
$$;

-- How far behind each consumer is, counting at most `p_most` changes that have no position. It is STABLE
-- so that it reads one snapshot, in which no change is counted twice or missed.
CREATE OR REPLACE FUNCTION helper.lags(
    p_namespace       text,
    p_most            integer,
    OUT consumers     text[],
    OUT unread        bigint[],
    OUT oldest_unread bigint[]
) LANGUAGE plpgsql STABLE AS $$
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

    consumers := '{}';
    unread := '{}';
    oldest_unread := '{}';
    FOR v IN
        SELECT consumer, position, last_position
        FROM name_registry.consumers JOIN name_registry.namespaces USING (namespace)
        WHERE namespace = p_namespace ORDER BY consumer
    LOOP
        SELECT changed_at INTO v_time FROM name_registry.changes WHERE namespace = p_namespace AND position = v.position + 1;
        consumers := consumers || v.consumer::text;
        unread := unread || v.last_position + v_unnumbered - v.position;
        oldest_unread := oldest_unread || helper.age_of(coalesce(v_time, v_first_unnumbered));
    END LOOP;
END $$;
