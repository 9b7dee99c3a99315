-- On Citus, a routine that stays in its namespace runs on that namespace's worker. Inside a host's transaction, that
-- needs `force_delegation`. A routine that uses another namespace must not be forced, and runs on the coordinator.
DO $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        -- Citus works out the deadline on the coordinator, which has the host's `lock_timeout`, only if the function is
        -- IMMUTABLE. No cached plan can keep the result, because the argument is always a parameter.
        ALTER FUNCTION helper.deadline IMMUTABLE;
        PERFORM pg_catalog.create_distributed_function(
            delegated::oid::regprocedure, 'p_namespace', colocate_with => 'name_registry.namespaces', force_delegation => true
        )
        FROM unnest({one_namespace}::regproc[]) AS delegated
        WHERE EXISTS (SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'name_registry.namespaces'::regclass);
    END IF;
END $$;
