-- `CREATE SCHEMA IF NOT EXISTS` needs the right to create a schema even if the schema already exists.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'name_registry') THEN
        CREATE SCHEMA name_registry;
    END IF;
END $$;

CREATE TABLE name_registry.ledger (entry text PRIMARY KEY, revision integer NOT NULL);

