CREATE OR REPLACE FUNCTION name_registry.overdue(p_namespace text, p_after uuid, p_limit integer)
RETURNS TABLE (generation uuid, owner text, name text, world text, due_at timestamptz) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    RETURN QUERY
    SELECT c.generation, c.owner, c.name, c.world, c.ends_at
    FROM name_registry.claims AS c
    WHERE c.namespace = p_namespace AND c.generation > p_after AND c.ends_at <= v_now
    ORDER BY c.generation
    LIMIT p_limit;

    IF FOUND THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
    END IF;
END $$;
