-- The schema's owner must own everything that an upgrade installs, whichever role runs the upgrade. Otherwise the owner
-- could not run the next upgrade.
DO $$
DECLARE
    v_owner  regrole := (SELECT nspowner FROM pg_catalog.pg_namespace WHERE nspname = 'name_registry');
    v_me     regrole := quote_ident(current_user);
    v_object text;
BEGIN
    IF v_owner = v_me OR NOT pg_has_role(v_owner, 'USAGE') THEN
        RETURN;
    END IF;

    FOR v_object IN
        SELECT CASE relkind WHEN 'v' THEN 'VIEW ' ELSE 'TABLE ' END || oid::regclass FROM pg_catalog.pg_class
        WHERE relnamespace = 'name_registry'::regnamespace AND relowner = v_me AND relname IN (
            'ledger', 'namespaces', 'gates', 'locks', 'write_gates', 'write_locks', 'owners', 'claims', 'current_names', 'changes',
            'requests', 'consumers', 'effects', 'rates', 'admissions', 'imports', 'import_rows', 'import_holds', 'hold_records',
            'moves', 'passports', 'global_namespaces'
        )
        UNION ALL
        SELECT 'TYPE ' || oid::regtype FROM pg_catalog.pg_type
        WHERE typnamespace = 'name_registry'::regnamespace AND typowner = v_me AND (
            typname IN (
                'namespace_state', 'owner_state', 'claim_kind', 'change_kind', 'import_stage', 'hold_fate', 'hold_conflict',
                'loss_place', 'move_stage', 'carried_change', 'screening', 'hold_record'
            ) OR starts_with(obj_description(oid, 'pg_type'), 'name-registry, revision ')
        )
        UNION ALL
        SELECT 'FUNCTION ' || oid::regprocedure FROM pg_catalog.pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace AND proowner = v_me
          AND (proname = 'notify_of_change' OR starts_with(obj_description(oid, 'pg_proc'), 'name-registry, revision '))
    LOOP
        EXECUTE format('ALTER %s OWNER TO %s', v_object, v_owner);
    END LOOP;
END $$;
