-- Whether `distribute` has spread the tables over a Citus cluster.
CREATE OR REPLACE FUNCTION name_registry.is_distributed() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
        SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'name_registry.namespaces'::regclass
    );
END $$;
