-- What can wait for a lock or scan a table. No player waits for these indexes.
-- In a block, because Citus sends some statements to its workers with all the text around them.
DO $$
BEGIN
    -- From the start of `apply`, the target's players cannot take a name that a row is planned to have.
    ALTER TABLE name_registry.imports ADD COLUMN has_begun boolean NOT NULL DEFAULT false;

    -- False where nobody can take a name meanwhile, which spares a first import the two indexes.
    ALTER TABLE name_registry.import_rows ADD COLUMN target_is_live boolean NOT NULL DEFAULT true;

    CREATE INDEX import_rows_awaited_by_name
        ON name_registry.import_rows ((coalesce(new_name_key, name_key)), namespace, job)
        WHERE target_is_live AND coalesce(new_name_key, name_key) IS NOT NULL;
    CREATE INDEX import_rows_awaited_by_look
        ON name_registry.import_rows ((coalesce(new_look_key, look_key)), namespace, job)
        WHERE target_is_live AND coalesce(new_look_key, look_key) IS NOT NULL;
END $$;

-- Players wait from here on.
LOCK name_registry.requests;
