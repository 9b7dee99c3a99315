DO $$
BEGIN
    -- A script can be applied long after it was made.
    IF EXISTS (SELECT FROM name_registry.ledger WHERE entry = 'routines' AND revision > {revision}) THEN
        RAISE EXCEPTION 'a newer version of name-registry has migrated this database';
    END IF;

    -- Replacing a function moves its row, so a row that is still in its place afterwards is left over.
    PERFORM set_config(
        'name_registry.functions_before',
        ARRAY(SELECT ctid FROM pg_catalog.pg_proc WHERE pronamespace = 'name_registry'::regnamespace)::text,
        true
    );
END $$;
