DO $$
DECLARE
    v_functions text;
    v_types     text;
    v_retired   text[] := ARRAY(SELECT 'name-registry, revision ' || generate_series(1, {oldest_served} - 1));
BEGIN
    -- A script can be applied long after it was made.
    IF EXISTS (SELECT FROM name_registry.ledger WHERE entry = 'oldest_served' AND revision > {revision}) THEN
        RAISE EXCEPTION 'a newer version of name-registry has migrated this database, and no longer serves this one';
    END IF;

    -- The revisions that the tables no longer serve. Only what this crate has installed has such a comment.
    SELECT string_agg(oid::regprocedure::text, ', ') INTO v_functions FROM pg_catalog.pg_proc
    WHERE pronamespace = 'name_registry'::regnamespace AND obj_description(oid, 'pg_proc') = ANY (v_retired);
    SELECT string_agg(oid::regtype::text, ', ') INTO v_types FROM pg_catalog.pg_type
    WHERE typnamespace = 'name_registry'::regnamespace AND obj_description(oid, 'pg_type') = ANY (v_retired);
    EXECUTE concat('DROP FUNCTION ' || v_functions || ';', 'DROP TYPE ' || v_types);
END $$;
