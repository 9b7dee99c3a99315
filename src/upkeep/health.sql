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
    v_time timestamptz;
    v      record;
BEGIN
    SELECT * INTO consumers, unread, oldest_unread FROM helper.lags(p_namespace, 10000);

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
