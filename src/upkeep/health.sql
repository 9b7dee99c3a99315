-- In microseconds.
CREATE OR REPLACE FUNCTION helper.age_of(p_time timestamptz) RETURNS bigint LANGUAGE sql AS $$
    SELECT (extract(epoch FROM clock_timestamp() - p_time) * 1000000)::bigint
$$;

-- It is STABLE so that it reads one snapshot, in which no change is counted twice or missed.
CREATE OR REPLACE FUNCTION name_registry.health(
    p_namespace         text,
    p_request_lifetime  interval,
    OUT consumers       text[],
    OUT unread          bigint[],
    OUT oldest_unread   bigint[],
    OUT oldest_prepared bigint,
    OUT oldest_unswept  bigint
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_unnumbered       bigint;
    v_first_unnumbered timestamptz;
    v_time             timestamptz;
    v                  record;
BEGIN
    SELECT count(*), min(changed_at) INTO v_unnumbered, v_first_unnumbered FROM (
        SELECT changed_at FROM name_registry.changes WHERE namespace = p_namespace AND position IS NULL
        ORDER BY changed_at LIMIT 10000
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

    -- A claim has only its due time. The record of its request tells when it was prepared, while that is kept.
    FOR v IN
        SELECT actor, generation, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND generation IS NOT NULL
    LOOP
        SELECT ends_at INTO v_time FROM name_registry.requests
        WHERE namespace = p_namespace AND actor = v.actor AND generation = v.generation;
        oldest_prepared := greatest(oldest_prepared, helper.age_of(least(v_time - p_request_lifetime, v.ends_at)));
    END LOOP;

    SELECT min(ends_at) INTO v_time FROM (
        (SELECT ends_at FROM name_registry.claims
         WHERE namespace = p_namespace AND ends_at > '-infinity' AND kind <> 'prepared' ORDER BY ends_at LIMIT 1)
        UNION ALL
        (SELECT ends_at FROM name_registry.requests
         WHERE namespace = p_namespace AND ends_at > '-infinity' ORDER BY ends_at LIMIT 1)
        UNION ALL
        (SELECT rested_at FROM name_registry.rates
         WHERE namespace = p_namespace AND rested_at > '-infinity' ORDER BY rested_at LIMIT 1)
    ) AS soonest;
    oldest_unswept := helper.age_of(v_time);
END $$;
