-- Keeps numbering and retention out. It is a routine for the reason that `enter_gate` gives.
CREATE OR REPLACE FUNCTION name_registry.lock_outbox(p_namespace text, p_wait integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE;
END $$;
