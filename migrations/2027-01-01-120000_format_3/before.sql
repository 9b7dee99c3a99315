-- What can wait for a lock or scan a big table. Citus sends some statements to its workers with all the
-- text around them, so they are in blocks.

DO $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed'
        AND EXISTS (SELECT FROM name_registry.ledger WHERE entry = 'routines')
    THEN
        RAISE EXCEPTION 'upgrade the name registry at READ COMMITTED: an older snapshot would hide rows from it';
    END IF;
END $$;

-- Wait for the writers in flight, and let go again. Any change that is still to commit is then later than now().
SAVEPOINT writers_have_ended;
LOCK name_registry.claims;
ROLLBACK TO writers_have_ended;
RELEASE writers_have_ended;

-- Lost names and global namespaces are found in the history. Players go on meanwhile, and `up.sql` adds what they do.
DO $$
BEGIN
    CREATE TABLE name_registry.scanned_positions (namespace text COLLATE "C", last_position bigint);
    INSERT INTO name_registry.scanned_positions SELECT namespace, last_position FROM name_registry.namespaces;

    CREATE TABLE name_registry.displacements (
        namespace text COLLATE "C", owner text COLLATE "C", version bigint, old_name text, old_key text, had_it_here boolean
    );
    INSERT INTO name_registry.displacements
    SELECT namespace, owner, version, old_name, old_key, kind = 'displaced' FROM name_registry.changes
    WHERE kind IN ('displaced', 'imported', 'merged') AND needs_name AND old_name <> new_name;

    CREATE TABLE name_registry.confirmed_namespaces (namespace text COLLATE "C");
    INSERT INTO name_registry.confirmed_namespaces SELECT DISTINCT namespace FROM name_registry.changes WHERE generation IS NOT NULL;
END $$;

-- Players wait from here on. They come to `claims` both before and after `gates`, `locks` and `requests`, so
-- locking any of those first, or against readers, would deadlock.
LOCK name_registry.claims;
LOCK name_registry.hold_records, name_registry.imports, name_registry.import_rows;
