-- A page of the current names, in the order of their owners.
CREATE FUNCTION routine.names_after(p_namespace text, p_key_scheme text, p_owner text, p_limit integer, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, value helper.current_name) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    RETURN NEXT;
    FOR value IN
        SELECT owner, name, needs_name, version FROM name_registry.owners
        WHERE namespace = p_namespace AND owner > p_owner AND state = 'current'
        ORDER BY owner LIMIT p_limit
    LOOP
        RETURN NEXT;
    END LOOP;
END $$;
