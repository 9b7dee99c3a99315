-- Gives committed changes their positions, oldest first, and returns the namespace's row, locked.
-- Numbering after the commit is what keeps a late commit from falling behind a reader.
CREATE OR REPLACE FUNCTION helper.number_changes(p_namespace text, p_limit integer)
RETURNS name_registry.namespaces LANGUAGE plpgsql AS $$
DECLARE
    n       name_registry.namespaces;
    v_first bigint;
    v       record;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE;
    v_first := n.last_position;

    FOR v IN
        SELECT owner, version FROM name_registry.changes
        WHERE namespace = p_namespace AND position IS NULL
        ORDER BY changed_at
        LIMIT p_limit
    LOOP
        n.last_position := n.last_position + 1;
        UPDATE name_registry.changes SET position = n.last_position
        WHERE namespace = p_namespace AND owner = v.owner AND version = v.version;
    END LOOP;

    IF n.last_position > v_first THEN
        UPDATE name_registry.namespaces SET last_position = n.last_position
        WHERE namespace = p_namespace;
    END IF;
    RETURN n;
END $$;

CREATE OR REPLACE FUNCTION helper.changes_after(p_namespace text, p_after bigint, p_limit integer)
RETURNS name_registry.change[] LANGUAGE plpgsql AS $$
DECLARE
    v         name_registry.changes;
    v_changes name_registry.change[] := '{}';
BEGIN
    FOR v IN
        SELECT * FROM name_registry.changes
        WHERE namespace = p_namespace AND position > p_after
        ORDER BY position
        LIMIT p_limit
    LOOP
        v_changes := v_changes || helper.as_change(v);
    END LOOP;
    RETURN v_changes;
END $$;
