-- This file has the steps that can wait for a lock or scan a big table. Citus sends some statements to its workers
-- together with all the text around them, so those statements are inside `DO` blocks.

DO $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed'
        AND EXISTS (SELECT FROM name_registry.ledger WHERE entry = 'routines')
    THEN
        RAISE EXCEPTION 'upgrade the name registry at READ COMMITTED: an older snapshot would hide rows from it';
    END IF;
END $$;

-- Wait for the writes in progress, and then release the lock. Any change that commits after this has a time later than
-- now().
SAVEPOINT writers_have_ended;
LOCK name_registry.claims;
ROLLBACK TO writers_have_ended;
RELEASE writers_have_ended;

-- Scan the history for lost names and global namespaces. Players can still write during the scan, and `up.sql` adds the
-- changes that they make.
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

-- Players wait from here on. A write uses `claims` both before and after it uses `gates`, `locks` and `requests`. So it
-- would deadlock to lock one of those three tables first, or to lock them against readers.
LOCK name_registry.claims;
LOCK name_registry.hold_records, name_registry.imports, name_registry.import_rows;
