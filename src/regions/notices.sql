CREATE TYPE helper.notice AS (generation uuid, change helper.change);

-- The notices that worlds have not heeded yet, and that wait for no other notice.
CREATE FUNCTION routine.due_notices(p_namespace text, p_after uuid, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.notice LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    c          record;
BEGIN
    -- A merge can be abandoned until it is done, so no world may get its notices before then.
    PERFORM FROM name_registry.imports WHERE namespace = p_namespace AND stage IN ('applying', 'abandoning') AND sources <> '{}';
    IF FOUND THEN
        RETURN;
    END IF;

    FOR c IN
        SELECT id, owner, waits_for FROM name_registry.claims WHERE namespace = p_namespace AND kind = 'shown' AND id > p_after ORDER BY id
    LOOP
        PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND id = ANY (c.waits_for) AND kind = 'shown';
        CONTINUE WHEN FOUND;
        RETURN NEXT ROW(c.id, helper.confirmed_change(p_namespace, c.owner, c.id))::helper.notice;
        p_limit := p_limit - 1;
        EXIT WHEN p_limit = 0;
    END LOOP;
    IF FOUND THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
    END IF;
END $$;
