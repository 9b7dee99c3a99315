CREATE OR REPLACE FUNCTION name_registry.unsubscribe(p_namespace text, p_consumer text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;
