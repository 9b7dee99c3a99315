-- For a routine that spans namespaces. On Citus such a routine runs on the coordinator, and its wait
-- limit and tickets count for nothing on a worker. Called in FROM, this one runs on the worker.
CREATE OR REPLACE FUNCTION name_registry.enter_gate(
    p_namespace  text,
    p_key_scheme text,
    p_wait       integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    RETURN helper.enter(p_namespace, p_key_scheme);
END $$;
