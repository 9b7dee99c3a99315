-- The names of the rows of `claims` that lack a column which their kind needs, or have one that it must not.
CREATE FUNCTION helper.misshapen_claims(p_namespace text) RETURNS SETOF text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT name FROM name_registry.claims
    WHERE namespace = p_namespace AND (
        CASE
            WHEN kind = 'reserved' THEN actor IS NOT NULL AND coalesce(owner, new_kind) IS NOT NULL AND ends_at IS NOT NULL
            WHEN kind = 'prepared' THEN num_nonnulls(actor, owner, ends_at) = 3
            WHEN kind = 'shown' THEN actor IS NULL AND owner IS NOT NULL AND ends_at IS NULL
            -- A merge's copy can be without its owner.
            WHEN kind IN ('former', 'vacated') THEN ends_at IS NOT NULL
            WHEN kind = 'promised' THEN actor IS NOT NULL AND owner IS NULL AND ends_at IS NOT NULL
            WHEN kind = 'proposed' THEN actor IS NULL AND ends_at IS NOT NULL
            WHEN kind IN ('granted', 'sold', 'unsold') THEN num_nonnulls(actor, owner) < 2 AND ends_at IS NOT NULL
            WHEN kind = 'blocked' THEN actor IS NULL AND owner IS NULL
            WHEN kind IN ('barred', 'lost', 'unnamed') THEN actor IS NULL AND owner IS NOT NULL AND ends_at IS NULL
        END
        AND (token_hashes IS NOT NULL) = (kind = 'reserved')
        AND (world IS NOT NULL) = (kind = 'prepared')
        AND (look_key IS NULL) = helper.goes_with_placeholder(kind)
        AND (waits_for IS NOT NULL) = (kind = 'shown')
        AND (destination IS NULL) = (destination_owner IS NULL) AND (destination IS NULL OR kind = 'prepared')
        AND (words IS NULL OR kind = 'reserved')
        AND (hold_account IS NULL OR kind = 'prepared')
        AND (new_kind IS NULL OR kind IN ('reserved', 'prepared'))
        AND (NOT is_for_actor_alone OR kind = 'former')
        AND (NOT end_is_secret OR kind IN ('former', 'vacated'))
        AND (charged_to IS NULL OR kind IN ('former', 'vacated', 'proposed'))
        AND (placed_by IS NULL OR kind IN ('blocked', 'barred', 'granted'))
        AND (reason IS NULL OR kind IN ('blocked', 'barred', 'granted', 'prepared'))
        AND (NOT spares_bearers OR kind = 'blocked')
        AND (lost_in IS NOT NULL) = (kind = 'lost')
        AND (left_by IS NULL OR kind IN ('sold', 'unsold', 'blocked'))
    ) IS NOT TRUE
    LIMIT 100;
END $$;

CREATE TYPE helper.breach AS ENUM (
    'shared_name', 'shared_look', 'prepared_name_taken', 'history_differs', 'outbox_hole', 'misshapen_owner', 'misshapen_claim'
);

-- Up to a hundred violations of each invariant, with the owner or the claim's name.
CREATE TYPE helper.violation AS (breach helper.breach, owner text, name text);

CREATE FUNCTION helper.violations(p_namespace text) RETURNS SETOF helper.violation LANGUAGE plpgsql STABLE AS $$
DECLARE
    n       name_registry.namespaces;
    v_owner text;
    v_name  text;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;

    -- Grouping by an expression keeps this query from trusting the unique index that it is checking.
    FOR v_owner IN
        SELECT min(owner) FROM name_registry.owners WHERE namespace = p_namespace AND (state::text = 'current')
        GROUP BY name_key || '' HAVING count(*) > 1 LIMIT 100
    LOOP
        RETURN NEXT ROW('shared_name', v_owner, NULL)::helper.violation;
    END LOOP;

    -- Look-alikes may come only from imports and merges. That can be checked only if no history has been dropped.
    FOR v_owner IN
        SELECT a.owner FROM name_registry.owners AS a
        JOIN name_registry.owners AS b ON b.namespace = a.namespace AND b.look_key = a.look_key AND b.owner < a.owner
        WHERE a.namespace = p_namespace AND a.state = 'current' AND b.state = 'current' AND n.dropped_through = 0
          AND NOT EXISTS (
              SELECT FROM name_registry.changes AS c
              WHERE c.namespace = a.namespace AND c.owner IN (a.owner, b.owner)
                AND c.kind IN ('imported', 'merged') AND c.new_key IN (a.name_key, b.name_key)
          )
        LIMIT 100
    LOOP
        RETURN NEXT ROW('shared_look', v_owner, NULL)::helper.violation;
    END LOOP;

    FOR v_owner IN
        SELECT c.owner FROM name_registry.claims AS c
        JOIN name_registry.owners AS o ON o.namespace = c.namespace AND o.name_key = c.name_key
        WHERE c.namespace = p_namespace AND c.kind = 'prepared' AND o.state = 'current' AND o.owner <> c.owner
        LIMIT 100
    LOOP
        RETURN NEXT ROW('prepared_name_taken', v_owner, NULL)::helper.violation;
    END LOOP;

    FOR v_owner IN
        SELECT o.owner FROM name_registry.owners AS o
        LEFT JOIN name_registry.changes AS c ON c.namespace = o.namespace AND c.owner = o.owner AND c.version = o.version
        WHERE o.namespace = p_namespace
          AND CASE WHEN c.version IS NULL THEN n.dropped_through = 0
                   ELSE c.new_name IS DISTINCT FROM CASE WHEN o.state = 'current' THEN o.name END END
        LIMIT 100
    LOOP
        RETURN NEXT ROW('history_differs', v_owner, NULL)::helper.violation;
    END LOOP;

    PERFORM FROM name_registry.changes WHERE namespace = p_namespace AND position > n.dropped_through
    HAVING count(*) <> n.last_position - n.dropped_through;
    IF FOUND THEN
        RETURN NEXT ROW('outbox_hole', NULL, NULL)::helper.violation;
    END IF;

    FOR v_owner IN
        SELECT owner FROM name_registry.owners
        WHERE namespace = p_namespace
          AND num_nonnulls(name, name_key, look_key) <> CASE WHEN state IN ('current', 'released') THEN 3 ELSE 0 END
        LIMIT 100
    LOOP
        RETURN NEXT ROW('misshapen_owner', v_owner, NULL)::helper.violation;
    END LOOP;

    FOR v_name IN SELECT helper.misshapen_claims(p_namespace) LOOP
        RETURN NEXT ROW('misshapen_claim', NULL, v_name)::helper.violation;
    END LOOP;
END $$;

-- Reads a whole namespace, in one snapshot. The first row has the counts, and each of the others one finding.
CREATE FUNCTION routine.audit(p_namespace text, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, names bigint, overdue bigint, lag helper.lag, violation helper.violation)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_now      timestamptz := clock_timestamp();
BEGIN
    verdict := helper.absence_refusal(p_namespace);
    SELECT count(*) INTO names FROM name_registry.owners WHERE namespace = p_namespace AND state = 'current';
    SELECT count(*) INTO overdue FROM name_registry.claims
    WHERE namespace = p_namespace AND kind IN ('prepared', 'shown') AND (ends_at > v_now) IS NOT TRUE;
    RETURN NEXT;
    RETURN QUERY SELECT verdict, NULL::bigint, NULL::bigint, l, NULL::helper.violation FROM helper.lags(p_namespace, NULL) AS l;
    RETURN QUERY SELECT verdict, NULL::bigint, NULL::bigint, NULL::helper.lag, v FROM helper.violations(p_namespace) AS v;
END $$;
