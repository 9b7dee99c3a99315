CREATE FUNCTION routine.list_namespaces(p_after text, p_limit integer, p_deadline timestamptz)
RETURNS SETOF text LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY SELECT namespace FROM name_registry.namespaces WHERE namespace > p_after ORDER BY namespace LIMIT p_limit;
END $$;
