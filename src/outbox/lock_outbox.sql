-- Keeps numbering and retention out. It is a routine for the same reason as `lock_on_worker`.
CREATE FUNCTION routine.lock_outbox(p_namespace text, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE;
END $$;
