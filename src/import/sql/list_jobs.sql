-- A merge has a row for each of its sources.
CREATE FUNCTION routine.list_jobs(p_namespace text, p_deadline timestamptz)
RETURNS TABLE (
    name text, stage name_registry.import_stage, source text, total bigint, done bigint, paused_at timestamptz, done_at timestamptz
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY
    SELECT j.label, j.stage, s.source, j.total, j.done, j.paused_at, j.done_at
    FROM name_registry.imports AS j LEFT JOIN unnest(j.sources) WITH ORDINALITY AS s (source, number) ON true
    WHERE j.namespace = p_namespace AND j.label IS NOT NULL
    ORDER BY j.label, s.number;
END $$;
