-- Distributes every table but the ledger by namespace, so that all of a namespace's rows are on one worker.
SET LOCAL citus.multi_shard_modify_mode = 'sequential';

DO $$
DECLARE
    v_table      regclass;
    v_definition text;
BEGIN
    FOR v_table IN
        SELECT oid FROM pg_catalog.pg_class
        WHERE relnamespace = 'name_registry'::regnamespace AND relkind = 'r' AND relname <> 'ledger'
        ORDER BY relname <> 'namespaces', relname
    LOOP
        PERFORM pg_catalog.create_distributed_table(
            v_table, 'namespace',
            colocate_with => CASE v_table WHEN 'name_registry.namespaces'::regclass THEN 'default'
                                          ELSE 'name_registry.namespaces' END
        );
        -- The coordinator's copy is never read again, and erasure would not reach it.
        PERFORM pg_catalog.truncate_local_data_after_distributing_table(v_table);
    END LOOP;

    -- Only now can the workers have the functions that take a table's rows.
    FOR v_definition IN
        SELECT pg_get_functiondef(oid) FROM pg_catalog.pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace AND starts_with(obj_description(oid, 'pg_proc'), 'name-registry, revision ')
        ORDER BY oid
    LOOP
        EXECUTE v_definition;
    END LOOP;

    EXECUTE format('ALTER DATABASE %I SET citus.use_citus_managed_tables = on', current_database());
END $$;
