-- The changes that gave or took a name, newest first, before a given one.
CREATE OR REPLACE FUNCTION name_registry.name_history(
    p_namespace text,
    p_name_key  text,
    p_before    timestamptz,
    p_owner     text,
    p_limit     integer,
    OUT key_scheme text,
    OUT changes    name_registry.change[]
) LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.changes;
BEGIN
    SELECT n.key_scheme INTO key_scheme FROM name_registry.namespaces AS n WHERE namespace = p_namespace;
    changes := '{}';

    FOR v IN
        SELECT * FROM (
            SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND old_key = p_name_key
              -- The old name of an owner that arrives or comes back is not one that it leaves here.
              AND kind NOT IN ('merged', 'moved_in', 'restored')
            UNION
            SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND new_key = p_name_key
        ) AS c
        WHERE p_before IS NULL OR (changed_at, owner) < (p_before, p_owner)
        ORDER BY changed_at DESC, owner DESC
        LIMIT p_limit
    LOOP
        changes := changes || helper.as_change(v);
    END LOOP;
END $$;
