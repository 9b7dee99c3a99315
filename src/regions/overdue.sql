CREATE FUNCTION routine.overdue(p_namespace text, p_after uuid, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.prepared LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_now      timestamptz := clock_timestamp();
    v          helper.prepared;
BEGIN
    FOR v IN
        SELECT namespace, owner, name, world, ends_at, id, destination FROM name_registry.claims
        WHERE namespace = p_namespace AND kind = 'prepared' AND id > p_after AND ends_at <= v_now
        ORDER BY id LIMIT p_limit
    LOOP
        RETURN NEXT v;
    END LOOP;
    IF FOUND THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
    END IF;
END $$;
