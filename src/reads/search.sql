-- The search of 0.1.0's servers: current names whose keys lie in a range, after a key.
CREATE OR REPLACE FUNCTION name_registry.search(
    p_namespace text,
    p_from      text,
    p_below     text,
    p_after     text,
    p_limit     integer,
    OUT key_scheme text,
    OUT names      name_registry.current_name[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_from text := greatest(p_from COLLATE "C", p_after);
    v      name_registry.current_name;
BEGIN
    SELECT n.key_scheme INTO key_scheme FROM name_registry.namespaces AS n WHERE namespace = p_namespace;
    names := '{}';

    FOR v IN
        SELECT owner, name, needs_name, version FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current'
          AND name_key >= v_from AND name_key < p_below AND name_key IS DISTINCT FROM p_after
        ORDER BY name_key
        LIMIT p_limit
    LOOP
        names := names || v;
    END LOOP;
END $$;
