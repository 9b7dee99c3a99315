-- The first row has the two ages, and each of the others a consumer's lag.
CREATE FUNCTION routine.health(p_namespace text, p_deadline timestamptz)
RETURNS TABLE (oldest_prepared interval, oldest_unswept interval, lag helper.lag) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_time     timestamptz;
BEGIN
    SELECT min(since) INTO v_time FROM name_registry.claims WHERE namespace = p_namespace AND kind = 'prepared';
    oldest_prepared := clock_timestamp() - v_time;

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
    oldest_unswept := clock_timestamp() - v_time;
    RETURN NEXT;

    RETURN QUERY SELECT NULL::interval, NULL::interval, l FROM helper.lags(p_namespace, 10000) AS l;
END $$;
