-- A page of the current names, in the order of their owners.
CREATE OR REPLACE FUNCTION name_registry.names_after(
    p_namespace  text,
    p_key_scheme text,
    p_owner      text,
    p_limit      integer,
    OUT refusal  name_registry.reply,
    OUT names    name_registry.current_name[]
) LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.current_name;
BEGIN
    refusal := helper.reading_refusal(p_namespace, p_key_scheme);
    names := '{}';
    FOR v IN
        SELECT owner, name, needs_name, version FROM name_registry.owners
        WHERE namespace = p_namespace AND owner > p_owner AND state = 'current'
        ORDER BY owner LIMIT p_limit
    LOOP
        names := names || v;
    END LOOP;
END $$;
