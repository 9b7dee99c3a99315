CREATE OR REPLACE FUNCTION name_registry.unsubscribe(
    p_namespace text,
    p_consumer  text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    DELETE FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN helper.answer('applied');
END $$;
