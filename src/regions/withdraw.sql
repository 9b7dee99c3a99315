-- The world has revoked a prepared claim, or has given up a name that it showed. Either way the name is free.
CREATE FUNCTION routine.withdraw(p_namespace text, p_generation uuid, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND id = p_generation AND kind IN ('prepared', 'shown');
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;
