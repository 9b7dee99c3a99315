-- The world has revoked the generation, so the name is free.
CREATE OR REPLACE FUNCTION name_registry.withdraw(p_namespace text, p_generation uuid)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;
