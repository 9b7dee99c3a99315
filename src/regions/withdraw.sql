-- The world has revoked the generation, so the name is free.
CREATE OR REPLACE FUNCTION name_registry.withdraw(
    p_namespace  text,
    p_generation uuid,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;
