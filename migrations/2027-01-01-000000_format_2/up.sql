-- In a block, because Citus sends some statements to its workers with all the text around them.
DO $$
BEGIN
    -- For a request that a merge brought along: its result, as it was where it was carried out. That has
    -- only the namespace if the request has no change to show.
    ALTER TABLE name_registry.requests ADD COLUMN carried name_registry.change;

    -- What a server's word lists say of a name that only the database knew. `words` is their digest.
    CREATE TYPE name_registry.screening AS (words text, name text, is_banned boolean);

    -- Each placing or lifting of a hold or a block that a call asked for. A change cannot stand for one,
    -- since a block has no owner.
    CREATE TABLE name_registry.hold_records (
        recorded_at timestamptz NOT NULL,
        ends_at     timestamptz,
        id          uuid NOT NULL,
        is_lift     boolean NOT NULL,
        namespace   text COLLATE "C" NOT NULL,
        kind        text COLLATE "C" NOT NULL,
        name        text NOT NULL,
        name_key    text COLLATE "C" NOT NULL,
        -- Whom it is kept for, or barred to.
        account     text COLLATE "C",
        owner       text COLLATE "C",
        -- The owner whose name it was, so that its erasure finds the row.
        left_by     text COLLATE "C",
        actor       text COLLATE "C",
        reason      text,
        PRIMARY KEY (id, namespace)
    );

    -- Every name passes this test, so that only a query that asks for this index can get it.
    CREATE INDEX hold_records_by_time ON name_registry.hold_records (namespace, recorded_at, id, kind)
        WHERE name <> '';
    CREATE INDEX hold_records_by_name ON name_registry.hold_records (name_key, namespace, recorded_at, id)
        WHERE name_key IS NOT NULL;
    CREATE INDEX hold_records_by_account ON name_registry.hold_records (account, namespace, recorded_at, id)
        WHERE account IS NOT NULL;
    CREATE INDEX hold_records_by_owner ON name_registry.hold_records (owner, namespace, recorded_at, id)
        WHERE owner IS NOT NULL;
    CREATE INDEX hold_records_by_leaver ON name_registry.hold_records (left_by, namespace)
        WHERE left_by IS NOT NULL;
    CREATE INDEX hold_records_by_actor ON name_registry.hold_records (actor, namespace)
        WHERE actor IS NOT NULL;
    ALTER TABLE name_registry.hold_records ALTER namespace SET STATISTICS 0;

    CREATE TYPE name_registry.hold_record AS (
        id          uuid,
        recorded_at timestamptz,
        namespace   text,
        is_lift     boolean,
        kind        text,
        name        text,
        account     text,
        owner       text,
        ends_at     timestamptz,
        actor       text,
        reason      text
    );
END $$;

-- The servers that are running write to the new table as soon as this commits.
DO $$
DECLARE
    v record;
BEGIN
    FOR v IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role, privilege_type
        FROM pg_catalog.pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE oid = 'name_registry.claims'::regclass AND grantee <> quote_ident(current_user)::regrole
    LOOP
        EXECUTE format('GRANT %s ON name_registry.hold_records TO %s', v.privilege_type, v.role);
    END LOOP;

    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        PERFORM pg_catalog.create_distributed_table(
            'name_registry.hold_records', 'namespace', colocate_with => 'name_registry.namespaces'
        )
        FROM pg_catalog.pg_dist_partition
        WHERE logicalrelid = 'name_registry.namespaces'::regclass AND partmethod = 'h';
    END IF;
END $$;
