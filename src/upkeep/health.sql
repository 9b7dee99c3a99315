CREATE TYPE helper.condition AS ENUM ('unknown', 'open', 'paused', 'merged', 'moving', 'moved');
CREATE TYPE helper.standing AS (
    condition helper.condition, since timestamptz, job text, successor text, database text, move_stage name_registry.move_stage
);

CREATE FUNCTION helper.standing_of(p_namespace text) RETURNS helper.standing LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_move helper.verdict := helper.move_refusal(p_namespace);
    m      name_registry.moves := helper.move_of(p_namespace);
    n      name_registry.namespaces;
    v      helper.standing;
BEGIN
    IF v_move.outcome IS NOT NULL THEN
        RETURN ROW(v_move.outcome::text::helper.condition, m.since, NULL, m.new_namespace, m.destination, m.stage)::helper.standing;
    END IF;

    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF n.successor IS NOT NULL THEN
        SELECT label, coalesce(done_at, paused_at) INTO v.job, v.since FROM name_registry.imports
        WHERE namespace = n.successor AND (stage <> 'done' AND n.state = 'paused' OR p_namespace = ANY (sources));
    END IF;
    v.condition := coalesce(n.state::text, 'unknown');
    v.successor := n.successor;
    RETURN v;
END $$;

-- The first row has the state and the two ages, and each of the others a consumer's lag.
CREATE FUNCTION routine.health(p_namespace text, p_deadline timestamptz)
RETURNS TABLE (state helper.standing, oldest_prepared interval, oldest_unswept interval, lag helper.lag) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_time     timestamptz;
BEGIN
    state := helper.standing_of(p_namespace);
    IF (helper.absence_refusal(p_namespace)).outcome IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;

    SELECT min(since) INTO v_time FROM name_registry.claims WHERE namespace = p_namespace AND kind IN ('prepared', 'shown');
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

    RETURN QUERY SELECT NULL::helper.standing, NULL::interval, NULL::interval, l FROM helper.lags(p_namespace, 10000) AS l;
END $$;
