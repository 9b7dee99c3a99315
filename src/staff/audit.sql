-- Reads a whole namespace, in one snapshot. Rows are counts ('names', 'overdue'), each
-- consumer's lag ('lag', and for a caller that knows it 'lag_age'), and up to a hundred violations of each
-- invariant.
CREATE OR REPLACE FUNCTION name_registry.audit(p_namespace text, p_knows_ages boolean DEFAULT false)
RETURNS TABLE (finding text, subject text, amount bigint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    n      name_registry.namespaces;
    v_now  timestamptz := clock_timestamp();
    v_lags record := helper.lags(p_namespace, NULL);
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;

    RETURN QUERY
    SELECT 'names', '', count(*) FROM name_registry.owners
    WHERE namespace = p_namespace AND state = 'current';

    RETURN QUERY
    SELECT 'overdue', '', count(*) FROM name_registry.claims
    WHERE namespace = p_namespace AND generation IS NOT NULL AND ends_at <= v_now;

    RETURN QUERY
    SELECT 'lag', consumer COLLATE "default", unread FROM unnest(v_lags.consumers, v_lags.unread) AS t (consumer, unread);
    RETURN QUERY
    SELECT 'lag_age', consumer COLLATE "default", coalesce(age, 0)
    FROM unnest(v_lags.consumers, v_lags.oldest_unread) AS t (consumer, age) WHERE p_knows_ages;

    -- The expression keeps this from trusting the very index that should prevent it.
    RETURN QUERY
    SELECT 'shared_name', min(owner), count(*) FROM name_registry.owners
    WHERE namespace = p_namespace AND (state::text = 'current')
    GROUP BY name_key || '' HAVING count(*) > 1 LIMIT 100;

    -- Twins come only from imports and merges, which only a whole history can show.
    RETURN QUERY
    SELECT 'shared_look', a.owner, 1::bigint
    FROM name_registry.owners AS a
    JOIN name_registry.owners AS b
      ON b.namespace = a.namespace AND b.look_key = a.look_key AND b.owner < a.owner
    WHERE a.namespace = p_namespace AND a.state = 'current' AND b.state = 'current'
      AND n.dropped_through = 0
      AND NOT EXISTS (
          SELECT FROM name_registry.changes AS c
          WHERE c.namespace = a.namespace AND c.owner IN (a.owner, b.owner)
            AND c.kind IN ('imported', 'merged') AND c.new_key IN (a.name_key, b.name_key)
      )
    LIMIT 100;

    RETURN QUERY
    SELECT 'prepared_name_taken', c.owner, 1::bigint
    FROM name_registry.claims AS c
    JOIN name_registry.owners AS o ON o.namespace = c.namespace AND o.name_key = c.name_key
    WHERE c.namespace = p_namespace AND c.generation IS NOT NULL AND o.state = 'current' AND o.owner <> c.owner
    LIMIT 100;

    RETURN QUERY
    SELECT 'history_differs', o.owner, o.version
    FROM name_registry.owners AS o
    LEFT JOIN name_registry.changes AS c
      ON c.namespace = o.namespace AND c.owner = o.owner AND c.version = o.version
    WHERE o.namespace = p_namespace
      AND CASE WHEN c.version IS NULL THEN n.dropped_through = 0
               ELSE c.new_name IS DISTINCT FROM CASE WHEN o.state = 'current' THEN o.name END END
    LIMIT 100;

    RETURN QUERY
    SELECT 'outbox_hole', '', n.last_position - n.dropped_through - count(*)
    FROM name_registry.changes
    WHERE namespace = p_namespace AND position > n.dropped_through
    HAVING count(*) <> n.last_position - n.dropped_through;
END $$;
