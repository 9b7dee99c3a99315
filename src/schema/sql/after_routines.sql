DO $$
DECLARE
    v_role     regrole;
    v_function regprocedure;
    v_roles    regrole[] := ARRAY(
        SELECT DISTINCT grantee FROM pg_catalog.pg_proc, aclexplode(proacl)
        WHERE pronamespace = 'name_registry'::regnamespace AND grantee NOT IN (0, proowner)
    );
BEGIN
    -- A routine that gained an argument is a new function, and beside the old one no call is unique.
    FOR v_function IN
        SELECT oid FROM pg_catalog.pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace
          AND ctid = ANY (current_setting('name_registry.functions_before')::tid[])
          AND {has_a_current_name}
    LOOP
        EXECUTE format('DROP FUNCTION %s', v_function);
    END LOOP;

    -- The servers that are running call the new functions as soon as this commits. A grant moves a
    -- function's row, so it comes last.
    FOREACH v_role IN ARRAY v_roles LOOP
        EXECUTE format('GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA name_registry TO %s', v_role);
    END LOOP;
END $$;
