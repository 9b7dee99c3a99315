DO $$
DECLARE
    v_function regproc;
    v_type     regtype;
    -- Servers call the new routines as soon as this commits, so the roles need the right to run them, even where PUBLIC
    -- does not get that right on new functions.
    v_roles    text := (
        SELECT string_agg(DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, ', ')
        FROM pg_catalog.pg_namespace, aclexplode(nspacl)
        WHERE nspname = 'name_registry' AND privilege_type = 'USAGE' AND grantee <> nspowner
    );
BEGIN
    FOREACH v_function IN ARRAY {functions}::regproc[] LOOP
        EXECUTE format('COMMENT ON FUNCTION %s IS %L', v_function, 'name-registry, revision {revision}');
        IF v_roles IS NOT NULL AND NOT has_function_privilege('public', v_function, 'EXECUTE') THEN
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', v_function, v_roles);
        END IF;
    END LOOP;
    FOREACH v_type IN ARRAY {types}::regtype[] LOOP
        EXECUTE format('COMMENT ON TYPE %s IS %L', v_type, 'name-registry, revision {revision}');
    END LOOP;
END $$;
