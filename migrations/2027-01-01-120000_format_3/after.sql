-- Run this in a transaction of its own, after the calls of earlier releases have failed and released their locks on
-- these tables.
DO $$
BEGIN
    IF to_regclass('name_registry.gates') IS NOT NULL AND to_regclass('name_registry.write_gates') IS NOT NULL THEN
        DROP TABLE name_registry.gates, name_registry.locks;
    END IF;
EXCEPTION WHEN lock_not_available OR dependent_objects_still_exist THEN
    RAISE NOTICE 'the unused tables gates and locks stay until the next migrate';
END $$;
