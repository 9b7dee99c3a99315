-- Format 3 gives each kind of right its own kind, and each column of `claims` one meaning.
-- docs/architecture.md describes the tables that result.

-- Rights ---------------------------------------------------------------------------------------

DO $$
DECLARE
    v_now timestamptz := now();
BEGIN
    ALTER TYPE name_registry.claim_kind RENAME TO claim_kind_of_format_2;
    -- No row of `claims` has one of the last three kinds. Those rights are rows of `owners` and `import_rows`.
    CREATE TYPE name_registry.claim_kind AS ENUM (
        'reserved', 'prepared', 'shown', 'former', 'vacated', 'promised', 'proposed', 'granted', 'sold', 'unsold',
        'blocked', 'barred', 'lost', 'unnamed', 'current', 'released', 'awaited'
    );

    -- Where an owner had the name that it has lost, from the nearest place to the farthest.
    CREATE TYPE name_registry.loss_place AS ENUM ('this_world', 'merged_world', 'other_world', 'other_policy');

    DROP INDEX name_registry.claims_by_name;
    DROP INDEX name_registry.claims_by_look;
    DROP INDEX name_registry.claims_by_actor;
    DROP INDEX name_registry.claims_by_owner;
    DROP INDEX name_registry.claims_by_staff;
    DROP INDEX name_registry.claims_by_end;
    DROP INDEX name_registry.claims_by_generation;

    ALTER TABLE name_registry.claims
        -- Null means that the right is not for an account.
        ALTER actor DROP NOT NULL,
        -- Null for a right that does not keep anyone from taking the name.
        ALTER look_key DROP NOT NULL,
        -- A copy that a merge makes keeps this id. Other tables call the id of a prepared claim its `generation`.
        ADD id uuid NOT NULL DEFAULT gen_random_uuid(),
        -- When the claim was placed. Null if an earlier format did not record the time, and for a lost name that the
        -- owner never had in this namespace.
        ADD since timestamptz,
        -- Release 0.1.0 held a former name for the actor only. The `owner` of such a hold has no right to the name.
        ADD is_for_actor_alone boolean NOT NULL DEFAULT false,
        -- For a reservation: the digest of the word lists that its name has passed.
        ADD words text,
        -- For a prepared claim: the account for which the owner's old name will also be held.
        ADD hold_account text COLLATE "C",
        -- For a prepared claim that is a departure: the owner's namespace and id in the other database.
        ADD destination text COLLATE "C",
        ADD destination_owner text COLLATE "C",
        -- For a notice (a name that a world still shows): the notices that must be heeded before this one.
        ADD waits_for uuid[],
        -- For a hold on a name that an owner left: the player whose quota the hold counts against.
        ADD charged_to text COLLATE "C",
        -- For a sale, or a block that came with a forced rename: the owner that had the name.
        ADD left_by text COLLATE "C",
        -- For a block: true if it came with a forced rename. Such a block must not take anything away from other
        -- owners.
        ADD spares_bearers boolean NOT NULL DEFAULT false,
        ADD lost_in name_registry.loss_place;

    UPDATE name_registry.claims
    SET id = coalesce(generation, id),
        actor = CASE WHEN octet_length(actor) BETWEEN 1 AND 128 THEN actor END,
        since = CASE WHEN kind = 'prepared' THEN least(ends_at, v_now) END,
        is_for_actor_alone = kind = 'former' AND world IS NULL,
        words = CASE WHEN kind = 'reserved' THEN world END,
        hold_account = CASE WHEN kind = 'prepared' THEN placed_by END,
        charged_to = CASE WHEN kind IN ('former', 'vacated') THEN placed_by END,
        placed_by = CASE WHEN kind = 'blocked' THEN placed_by END;

    ALTER TABLE name_registry.claims
        ALTER kind TYPE name_registry.claim_kind USING CASE
            WHEN kind = 'blocked' AND owner IS NOT NULL THEN 'barred'
            WHEN kind = 'promised' AND world IN ('sold', 'unsold') THEN world
            ELSE kind::text
        END::name_registry.claim_kind,
        ALTER world TYPE text USING CASE WHEN kind = 'prepared' THEN world END;
    ALTER TABLE name_registry.claims DROP generation;

    -- The record of a placing has the claim's id as its own id. The record of a lifting has the claim's id in this
    -- column.
    ALTER TABLE name_registry.hold_records ADD lifted_claim uuid;
EXCEPTION WHEN feature_not_supported THEN
    RAISE EXCEPTION 'drop your views on name_registry.claims.kind, upgrade, and create them again (%)', SQLERRM;
END $$;

-- Ids for rows that were linked only by equal times and reasons -----------------------------------

DO $$
BEGIN
    UPDATE name_registry.claims AS c SET id = r.id, left_by = r.left_by
    FROM name_registry.hold_records AS r
    WHERE (r.namespace, r.name_key, r.ends_at) = (c.namespace, c.name_key, c.ends_at)
      -- Citus refuses a cast between an enum and text here.
      AND (r.kind, c.kind) IN (('promised', 'promised'), ('sold', 'sold'), ('unsold', 'unsold'))
      AND c.copied_by IS NULL AND NOT r.is_lift AND r.account IS NOT DISTINCT FROM c.actor;

    WITH sales AS MATERIALIZED (
        SELECT id, kind, name_key, ends_at FROM name_registry.hold_records WHERE left_by IS NOT NULL AND NOT is_lift
    )
    UPDATE name_registry.hold_records AS r SET lifted_claim = sales.id
    FROM sales WHERE r.is_lift AND (r.kind, r.name_key, r.ends_at) = (sales.kind, sales.name_key, sales.ends_at);

    -- A block came with a forced rename if a rename has the same name and reason as the block. If retention has dropped
    -- that change, the owner's bar still shows the link. The bar is in this namespace, or where a transfer took the
    -- owner.
    WITH renames AS MATERIALIZED (
        SELECT b.namespace, b.name_key, b.reason, c.owner
        FROM name_registry.claims AS b
        JOIN name_registry.changes AS c ON (c.namespace, c.old_key, c.reason) = (b.namespace, b.name_key, b.reason)
        WHERE b.kind = 'blocked'
        UNION ALL
        SELECT namespace, name_key, reason, owner FROM name_registry.claims WHERE kind = 'barred'
        UNION ALL
        SELECT c.peer_namespace, b.name_key, b.reason, c.peer_owner
        FROM name_registry.claims AS b
        JOIN name_registry.changes AS c ON (c.namespace, c.owner) = (b.namespace, b.owner)
        WHERE b.kind = 'barred' AND c.kind = 'moved_in'
    )
    UPDATE name_registry.claims AS c SET left_by = renames.owner, spares_bearers = true
    FROM renames
    WHERE c.kind = 'blocked' AND c.copied_by IS NULL
      AND (c.namespace, c.name_key, c.reason) = (renames.namespace, renames.name_key, renames.reason);

    -- Give each copy the id of its original. Each round of the loop follows one more merge. If several claims are
    -- alike, it does not matter which copy gets which id.
    LOOP
        WITH described AS MATERIALIZED (
            SELECT c.namespace, c.id, c.copied_by, CASE WHEN n.successor <> c.namespace THEN n.successor END AS target,
                   ROW(
                       c.kind, c.name, c.actor, CASE WHEN c.actor IS NULL AND c.kind <> 'blocked' THEN c.ends_at END,
                       CASE WHEN c.kind = 'barred' THEN ROW(c.placed_by, c.reason)::text END
                   )::text AS likeness
            FROM name_registry.claims AS c JOIN name_registry.namespaces AS n USING (namespace)
            WHERE c.copied_by IS NOT NULL OR n.successor <> c.namespace
        ), strays AS (
            SELECT target, likeness, array_agg(id) FILTER (WHERE is_copy) AS copies, array_agg(id) FILTER (WHERE NOT is_copy) AS originals
            FROM (
                SELECT target, likeness, id, bool_and(is_copy) AS is_copy
                FROM (
                    SELECT namespace, likeness, id, true FROM described WHERE copied_by IS NOT NULL
                    UNION ALL
                    SELECT target, likeness, id, false FROM described WHERE target IS NOT NULL
                ) AS sides (target, likeness, id, is_copy)
                GROUP BY target, likeness, id HAVING count(*) = 1
            ) AS unpaired
            GROUP BY target, likeness
        ), pairs AS MATERIALIZED (
            SELECT target, copy, original FROM strays, unnest(copies, originals) AS pair (copy, original)
            WHERE copy IS NOT NULL AND original IS NOT NULL
        )
        UPDATE name_registry.claims AS c SET id = pairs.original
        FROM pairs WHERE (c.namespace, c.id) = (pairs.target, pairs.copy);
        EXIT WHEN NOT FOUND;
    END LOOP;

    WITH sparing AS MATERIALIZED (SELECT id FROM name_registry.claims WHERE spares_bearers)
    UPDATE name_registry.claims SET spares_bearers = true WHERE copied_by IS NOT NULL AND id IN (SELECT id FROM sparing);

    -- The replay of a hold uses this id to find the tag that was drawn for the hold.
    WITH promises AS MATERIALIZED (
        SELECT namespace, actor, ends_at, id FROM name_registry.claims WHERE kind = 'promised' AND strpos(name, '#') > 0
        UNION
        SELECT namespace, account, ends_at, id FROM name_registry.hold_records
        WHERE kind = 'promised' AND strpos(name, '#') > 0 AND NOT is_lift
    )
    UPDATE name_registry.requests AS r SET generation = promises.id
    FROM promises
    WHERE (r.actor, r.namespace, r.moment) = (promises.actor, promises.namespace, promises.ends_at) AND r.owner IS NULL;
END $$;

-- Lost names -------------------------------------------------------------------------------------

DO $$
DECLARE
    v_namespace text COLLATE "C";
    v_scanned   bigint;
    v_began     timestamptz := now();
BEGIN
    FOR v_namespace, v_scanned IN
        WITH known AS MATERIALIZED (SELECT namespace FROM name_registry.namespaces)
        SELECT namespace, coalesce(last_position, 0) FROM known LEFT JOIN name_registry.scanned_positions USING (namespace)
    LOOP
        INSERT INTO name_registry.displacements
        SELECT namespace, owner, version, old_name, old_key, kind = 'displaced' FROM (
            SELECT * FROM name_registry.changes WHERE namespace = v_namespace AND position > v_scanned
            UNION ALL
            SELECT * FROM name_registry.changes WHERE namespace = v_namespace AND position IS NULL AND changed_at >= v_began
        ) AS since_the_scan
        WHERE kind IN ('displaced', 'imported', 'merged') AND needs_name AND old_name <> new_name;
    END LOOP;

    WITH displaced AS MATERIALIZED (SELECT DISTINCT * FROM name_registry.displacements WHERE old_key IS NOT NULL)
    INSERT INTO name_registry.claims (namespace, id, kind, name, name_key, owner, since, lost_in)
    SELECT o.namespace, gen_random_uuid(), 'lost', displaced.old_name, displaced.old_key, o.owner,
           CASE WHEN displaced.had_it_here THEN o.changed_at END, 'this_world'
    FROM displaced JOIN name_registry.owners AS o USING (namespace, owner, version);

    DROP TABLE name_registry.displacements;
    DROP TABLE name_registry.scanned_positions;
END $$;

-- Indexes ----------------------------------------------------------------------------------------

DO $$
BEGIN
    CREATE INDEX claims_by_name ON name_registry.claims (namespace, name_key, kind) WHERE name_key IS NOT NULL;
    CREATE INDEX claims_by_look ON name_registry.claims (look_key, namespace) WHERE look_key IS NOT NULL;
    CREATE INDEX claims_by_actor ON name_registry.claims (actor, namespace, kind) WHERE actor IS NOT NULL;
    CREATE INDEX claims_by_owner ON name_registry.claims (owner, namespace) WHERE owner IS NOT NULL;
    CREATE INDEX claims_by_end ON name_registry.claims (namespace, ends_at) WHERE ends_at IS NOT NULL AND kind <> 'prepared';
    -- Each index makes every reservation a little slower, so these two columns share one index. No row has both columns
    -- set.
    CREATE INDEX claims_by_placer ON name_registry.claims ((coalesce(placed_by, charged_to)), namespace)
        WHERE coalesce(placed_by, charged_to) IS NOT NULL;
    CREATE INDEX claims_by_leaver ON name_registry.claims (left_by, namespace) WHERE left_by IS NOT NULL;
    -- Reservations are left out, because a reservation is found by its actor.
    CREATE UNIQUE INDEX claims_by_id ON name_registry.claims (id, namespace) WHERE id IS NOT NULL AND kind <> 'reserved';
    CREATE INDEX claims_for_worlds ON name_registry.claims (namespace, id) WHERE kind IN ('prepared', 'shown');
    -- This index serves staff who list the claims of one kind.
    CREATE INDEX claims_by_kind ON name_registry.claims (namespace, kind, name_key) WHERE kind <> 'reserved' AND name <> '';
    CREATE INDEX hold_records_by_kind ON name_registry.hold_records (namespace, kind, recorded_at, id) WHERE name_key <> '';
    CREATE INDEX hold_records_by_claim ON name_registry.hold_records (lifted_claim, namespace) WHERE lifted_claim IS NOT NULL;
    -- Erasure uses this index. The index on the actor is not enough, because one system actor can have created every
    -- owner.
    CREATE INDEX requests_by_owner ON name_registry.requests (owner, namespace) WHERE owner IS NOT NULL;
END $$;

-- Gates, locks, imports and worlds -----------------------------------------------------------------

DO $$
DECLARE
    v_table regclass;
    v       record;
BEGIN
    -- A writer keeps a shared lock on one gate of its namespace until it commits. An import updates all the gates, and
    -- so waits for the writes in progress. There are several gates, because sharing one row costs a MultiXact for each
    -- write.
    CREATE TABLE name_registry.write_gates (
        -- When the last import ended. Null while one is unfinished.
        calm_since timestamptz,
        gate       integer NOT NULL,
        namespace  text COLLATE "C" NOT NULL,
        -- The namespace's key scheme while it is open, and otherwise null.
        open_to    text,
        PRIMARY KEY (gate, namespace)
    ) WITH (fillfactor = 50);

    -- A row to lock for each actor, owner and name key that was written to recently. Each is identified by its hash.
    CREATE TABLE name_registry.write_locks (
        -- This column comes first in the key, because a number is much quicker to compare than text.
        namespace_hash  bigint NOT NULL,
        target          bigint NOT NULL,
        -- The reservation that the last writer made, if that writer found no other right to the name. `calm_since` is
        -- the value that the writer read from its gate.
        reservation     uuid,
        calm_since      timestamptz,
        -- Whether the last writer found the row as it expected: absent, or as its reservation had left it.
        was_undisturbed boolean NOT NULL,
        namespace       text COLLATE "C" NOT NULL,
        PRIMARY KEY (namespace_hash, target, namespace)
    ) WITH (fillfactor = 70);

    CREATE TYPE name_registry.hold_fate AS ENUM ('keep', 'end');
    CREATE TYPE name_registry.hold_conflict AS ENUM ('collision', 'closed');

    -- The holds, blocks and bars of a job's target and sources. Rows that have something to report stay after the job
    -- is done.
    CREATE TABLE name_registry.import_holds (
        -- The position in the report, which is numbered together with the job's `import_rows`. Null if the hold is not
        -- reported.
        position       bigint,
        -- Null until the host gives the hold a rank.
        rank           bigint,
        ends_at        timestamptz,
        id             uuid NOT NULL,
        kind           name_registry.claim_kind NOT NULL,
        decision       name_registry.hold_fate,
        fate           name_registry.hold_fate NOT NULL DEFAULT 'keep',
        conflict       name_registry.hold_conflict,
        spares_bearers boolean NOT NULL,
        has_twin       boolean NOT NULL DEFAULT false,
        is_late        boolean NOT NULL,
        -- True if the hold has lapsed or was redeemed, replaced or lifted, and the plan has not been worked out again
        -- yet.
        has_gone       boolean NOT NULL DEFAULT false,
        namespace      text COLLATE "C" NOT NULL,
        job            text COLLATE "C" NOT NULL,
        -- The namespace that has the claim (which can be the target), and the claim's key and owner in that namespace.
        source         text COLLATE "C" NOT NULL,
        source_key     text COLLATE "C" NOT NULL,
        source_owner   text COLLATE "C",
        account        text COLLATE "C",
        name           text NOT NULL,
        -- The remaining columns have the values that they will have in the target. The owner is looked up only if the
        -- hold meets another right.
        owner          text COLLATE "C",
        name_key       text COLLATE "C" NOT NULL,
        look_key       text COLLATE "C" NOT NULL,
        readings       text[],
        pattern        text,
        PRIMARY KEY (id, job, namespace)
    );
    CREATE INDEX import_holds_by_name ON name_registry.import_holds (namespace, job, name_key) WHERE name_key IS NOT NULL;
    CREATE INDEX import_holds_by_look ON name_registry.import_holds (look_key, job, namespace) WHERE look_key IS NOT NULL;
    CREATE INDEX import_holds_by_source ON name_registry.import_holds (source, job, namespace, source_key) WHERE source_key IS NOT NULL;
    CREATE INDEX import_holds_reported ON name_registry.import_holds (namespace, job, position) WHERE position IS NOT NULL;
    CREATE INDEX import_holds_by_account ON name_registry.import_holds (account, namespace) WHERE account IS NOT NULL;
    CREATE INDEX import_holds_by_owner ON name_registry.import_holds (owner, namespace) WHERE owner IS NOT NULL;
    CREATE INDEX import_holds_by_source_owner ON name_registry.import_holds (source_owner, namespace) WHERE source_owner IS NOT NULL;
    ALTER TABLE name_registry.import_holds ALTER namespace SET STATISTICS 0, ALTER job SET STATISTICS 0;

    -- A move is `leaving`, `left`, `clearing` and `gone` in its source, and `arriving` and `here` in its target.
    CREATE TYPE name_registry.move_stage AS ENUM ('here', 'leaving', 'left', 'clearing', 'gone', 'arriving');

    -- A namespace that moves or has moved between databases, or is being wiped.
    CREATE TABLE name_registry.moves (
        since         timestamptz NOT NULL,
        -- Distinguishes this database's copy of the namespace from any other copy. A namespace has the same id as the
        -- namespaces that were merged into it.
        copy_id       uuid NOT NULL,
        -- In a target, the id of the source's copy. In a source, the id of the copy that has taken over.
        other_copy_id uuid,
        -- How often the source's copy has been paused for a move.
        attempt       integer NOT NULL DEFAULT 0,
        stage         name_registry.move_stage NOT NULL,
        -- How far copying or clearing has come: the number of a table, and a key in that table. `part` is null when all
        -- tables are done.
        part          integer,
        after_key     text,
        rows_done     bigint NOT NULL DEFAULT 0,
        namespace     text COLLATE "C" PRIMARY KEY,
        -- The host's name for the database that the namespace moves to, and the namespace's name in that database.
        destination   text,
        new_namespace text COLLATE "C"
    );

    -- If an owner has crossed between databases, all its ids have the same passport, in every database.
    CREATE TABLE name_registry.passports (
        passport  uuid NOT NULL,
        namespace text COLLATE "C" NOT NULL,
        owner     text COLLATE "C" NOT NULL,
        PRIMARY KEY (namespace, owner)
    );
    CREATE INDEX passports_by_number ON name_registry.passports (passport);
    ALTER TABLE name_registry.passports ALTER namespace SET STATISTICS 0;

    -- The namespaces whose owners live in other databases. A namespace is added when a claim in it is prepared for a
    -- world.
    CREATE TABLE name_registry.global_namespaces (namespace text COLLATE "C" PRIMARY KEY);

    FOR v_table IN
        SELECT 'name_registry.' || unnest('{write_gates, write_locks, import_holds, moves, passports, global_namespaces}'::text[])
    LOOP
        FOR v IN
            SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role, privilege_type
            FROM pg_catalog.pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
            WHERE oid = 'name_registry.claims'::regclass AND grantee <> quote_ident(current_user)::regrole
        LOOP
            EXECUTE format('GRANT %s ON %s TO %s', v.privilege_type, v_table, v.role);
        END LOOP;

        IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
            PERFORM pg_catalog.create_distributed_table(v_table, 'namespace', colocate_with => 'name_registry.namespaces')
            FROM pg_catalog.pg_dist_partition
            WHERE logicalrelid = 'name_registry.namespaces'::regclass AND partmethod = 'h';
        END IF;
    END LOOP;

    INSERT INTO name_registry.write_gates (namespace, gate, open_to, calm_since)
    SELECT g.namespace, g.gate, g.open_to, CASE WHEN unfinished.job IS NULL THEN now() END
    FROM name_registry.gates AS g
    LEFT JOIN name_registry.imports AS unfinished ON unfinished.namespace = g.namespace AND unfinished.stage <> 'done';

    WITH known AS MATERIALIZED (
        SELECT namespace FROM name_registry.confirmed_namespaces UNION SELECT namespace FROM name_registry.claims WHERE kind = 'prepared'
    )
    INSERT INTO name_registry.global_namespaces SELECT namespace FROM known;
    DROP TABLE name_registry.confirmed_namespaces;

    -- The id that the host's mapping gave an owner of a source. It stays the same if the host later gives the owner
    -- another id.
    ALTER TABLE name_registry.import_rows ADD mapped_as text COLLATE "C";
    ALTER TABLE name_registry.imports ADD paused_at timestamptz, ADD done_at timestamptz;
    -- The digest of the host's description of where the rows came from, if the host gave a description.
    ALTER TABLE name_registry.imports ADD input_digest bytea;
    -- How far a merge has copied its sources' requests: all those of so many sources, and those of the next source
    -- through this `ends_at`.
    ALTER TABLE name_registry.imports ADD sources_carried integer NOT NULL DEFAULT 0, ADD carried_through timestamptz;
    -- A job loses its label when its report is deleted. The job's row stays, because only the first import pauses a
    -- namespace.
    ALTER TABLE name_registry.imports ALTER label DROP NOT NULL;
    UPDATE name_registry.imports SET label = NULL WHERE label = '';
END $$;

-- Notifications ----------------------------------------------------------------------------------

-- The trigger that `schema::set_notifications` adds stays through upgrades, so its function belongs to no revision.
-- When a transaction commits, PostgreSQL sends one notification for all of its changes in a namespace.
DO $$
BEGIN
    CREATE OR REPLACE FUNCTION name_registry.notify_of_change() RETURNS trigger LANGUAGE plpgsql AS $body$
    BEGIN
        PERFORM pg_notify('name_registry', NEW.namespace);
        RETURN NEW;
    END $body$;
END $$;

-- The routines and types of 0.1.0 and 0.2.0 --------------------------------------------------------

-- They are dropped by their exact signatures. Anything that an object of the host's depends on stays. A call that is
-- still running in one of these functions fails when it calls the next function.
DO $$
DECLARE
    c_functions CONSTANT text[] := ARRAY[
        'actor_lock(text)', 'answer(text, timestamptz, text[], bigint[], uuid, change[])',
        'apply_keepers(imports, bigint, wanted)', 'apply_row(import_rows, wanted)', 'as_change(changes)',
        'as_claim(claims)', 'as_claim(owners)', 'as_peer(import_rows)', 'audit(text)', 'audit(text, boolean)',
        'bearers_at(text, text[], text[], timestamptz)', 'begin_write(text, rules, subject, request)',
        'blank_account(text, text)', 'blank_owner(text, text)',
        'block(text, rules, subject, request, wanted, interval, text)',
        'block(text, rules, subject, request, wanted, interval, text, integer)', 'cancel(text, rules, subject, bytea)',
        'cancel(text, rules, subject, bytea, integer)', 'changes_after(text, bigint, integer)',
        'check_for(text, rules, subject, wanted)', 'check_names(text, text, text[], text[])',
        'check_names(text, text, text[], text[], text[])', 'choose(text, text, text, wanted, wanted, text[])',
        'chosen_name(import_rows)', 'claim_all(bid[])', 'claim_all(bid[], text[], wanted[], integer)',
        'claim_name(text, rules, subject, request, wanted)',
        'claim_name(text, rules, subject, request, wanted, text, integer)', 'close_gates(text, integer)',
        'closure(text, text)', 'commit(text, rules, subject, request, bytea)',
        'commit(text, rules, subject, request, bytea, text, screening, integer)', 'complete(text, wanted)',
        'confirm(text, rules, text, uuid)', 'confirm(text, rules, text, uuid, integer)',
        'confirmed_change(text, text, uuid)', 'delete_orphan_rows(text)', 'drift(text, text, integer)',
        'drop_changes(text, timestamptz, integer)', 'end_lease(text, text, uuid, bigint)',
        'end_lease(text, text, uuid, bigint, integer)', 'end_pauses(imports, namespace_state)',
        'ensure_namespace(text, text)', 'enter(text, text)', 'enter_gate(text, text, integer)',
        'erase(text, text[], text[])', 'erase(text, text[], text[], boolean, integer)', 'exclude_writers(text)',
        'explain(text, text, wanted)', 'export(text, text[], text[])', 'export_known(text, text[], text[])',
        'find_id_conflicts(imports)', 'find_name_conflicts(imports)',
        'force_rename(text, rules, subject, request, wanted, text, boolean)',
        'force_rename(text, rules, subject, request, wanted, text, boolean, boolean, integer)', 'gate_count()',
        'give_other_id(imports, import_rows, text)', 'give_verdict(text, uuid, boolean)',
        'give_verdict(text, uuid, boolean, integer)', 'health(text, interval)',
        'hold(text, rules, subject, request, wanted, interval, integer)',
        'hold(text, rules, subject, request, wanted, interval, integer, integer)',
        'hold_history(text, text, text[], text[], subject, timestamptz, uuid, integer)',
        'hold_old_name(rules, text, owners, claim_kind)', 'id_clashes(imports)', 'id_conflict(import_rows)',
        'import_abandon(text, text, bigint, text, integer)',
        'import_abandon(text, text, bigint, text, integer, integer)', 'import_analyse(text, text)',
        'import_analyse(text, text, integer)', 'import_batch(text, text, integer, wanted)',
        'import_batch(text, text, integer, wanted, integer)', 'import_begin(text, text, text, text[])',
        'import_begin(text, text, text, text[], integer)', 'import_decide(text, text, bigint, text, wanted, text)',
        'import_decide(text, text, bigint, text, wanted, text, integer)', 'import_delete(text, text)',
        'import_delete(text, text, integer)', 'import_departures(text, text, text, text, integer, integer)',
        'import_finish(text, text)', 'import_finish(text, text, integer)',
        'import_holds(text, text, text, text[], text[], text[], text[], text[])',
        'import_holds(text, text, text, text[], text[], text[], text[], text[], integer)',
        'import_obstacle(text, text, text)', 'import_open(text, text, text, text[])',
        'import_open(text, text, text, text[], integer)', 'import_rank(text, text, bigint[], bigint[])',
        'import_rank(text, text, bigint[], bigint[], integer)',
        'import_requests(text, text, text, timestamptz, integer, integer)', 'import_summary(text, text)',
        'import_unstaged(text, text, text, text[], bigint[])',
        'import_unstaged(text, text, text, text[], bigint[], integer)', 'is_coming_back(owners, owners)',
        'is_distributed()', 'is_held(import_rows)', 'is_live(claim_kind, timestamptz, timestamptz)',
        'is_pending(text, text)', 'key_lock(text)', 'lift(text, rules, subject, request, text, text)',
        'lift(text, rules, subject, request, text, text, text, integer)', 'lineage(text, text)',
        'lineages(text[], text[])', 'list_holds(text, text, text, text, subject, text, integer)',
        'lock_all(text[], bigint[])', 'lock_job(text, text)', 'lock_name(text, wanted)',
        'lock_names(text[], wanted[])', 'lock_outbox(text, integer)', 'lock_subject(text, text, text)',
        'lock_subjects(text[], text[], text[])', 'lock_targets(text, bigint[], integer)',
        'make_way(import_rows, wanted)', 'mark_effect(text, bigint, text)', 'mark_effect(text, bigint, text, integer)',
        'name_history(text, text, timestamptz, text, integer)', 'name_of(claims)', 'name_of(owners)',
        'names_after(text, text, text, integer)', 'namespaces_of(text)', 'namespaces_of_job(imports)',
        'naming_refusal(rules, subject, owners, wanted, timestamptz, boolean)', 'number_changes(text, integer)',
        'obstacle(text, text, text, wanted, timestamptz, boolean, text[])', 'old_twins(owners)',
        'oldest_snapshot_age()', 'opens(claims, subject, bytea)', 'outbox_head(text, integer, integer)',
        'overdue(text, uuid, integer)', 'own_fate(text, text, text, text)', 'owner_lock(text)',
        'owner_row(text, text)', 'pass_time(text, interval)', 'pick_winner(text, text, text)',
        'plainly_taken(text, rules, subject, wanted, text)', 'poll(text, text, integer, interval)',
        'poll(text, text, integer, interval, integer)',
        'prepare(text, rules, subject, request, bytea, text, interval)',
        'prepare(text, rules, subject, request, bytea, text, interval, text, screening, integer)',
        'put_hold(text, claim_kind, wanted, text, timestamptz, text, boolean, text, text)',
        'r2_absorb_late_rows(imports)', 'r2_account(text, subject)', 'r2_actor_lock(text)',
        'r2_actor_of_copy(text, text)', 'r2_actors_for(owners[])', 'r2_age_of(timestamptz)',
        'r2_answer(text, timestamptz, text[], bigint[], uuid, change[])', 'r2_apply_keepers(imports, bigint, wanted)',
        'r2_apply_row(import_rows, wanted)', 'r2_arrival_refusal(text, text, text, owners, wanted, screening)',
        'r2_as_change(changes)', 'r2_as_claim(claims)', 'r2_as_claim(owners)', 'r2_as_current_name(owners)',
        'r2_as_cursor(timestamptz)', 'r2_as_hold_record(hold_records)', 'r2_as_peer(import_rows)',
        'r2_as_tag(bigint, integer)', 'r2_as_time(bigint)', 'r2_await_standby_at_commit(text)',
        'r2_await_standby_now()', 'r2_bars_on(text, text)', 'r2_bearer(text, text)',
        'r2_begin_write(text, rules, subject, request, integer)',
        'r2_begin_write_with(text, rules, subject, request, integer, subject[])', 'r2_blank_account(text, text)',
        'r2_blank_block_reasons(owners[])', 'r2_blank_owner(text, text, text[])',
        'r2_blank_requests(text, text, text)', 'r2_block_refusal(text, wanted)', 'r2_block_slot(text, text, text)',
        'r2_busy_refusal(text, text, text, timestamptz)', 'r2_changes_after(text, bigint, integer)',
        'r2_choose(text, rules, text, text, owners, wanted, wanted, screening)', 'r2_chosen_name(import_rows)',
        'r2_claims_on(text, wanted)', 'r2_collides_with_any(wanted, wanted[])', 'r2_complete(text, wanted)',
        'r2_confirmed_change(text, text, uuid)', 'r2_cooldown_refusal(rules, owners, timestamptz)',
        'r2_delete_orphan_rows(text)', 'r2_delete_rows(text, text, tid[])', 'r2_digest(request)',
        'r2_digest_before_merges(bid[])', 'r2_digest_with(request, text[], text[])',
        'r2_disguise_refusal(text, text, text, wanted, timestamptz)', 'r2_displace(import_rows, wanted)',
        'r2_draw_tag(text, text, text, wanted, text, wanted[])', 'r2_drop_changes(text, timestamptz, integer)',
        'r2_droppable_through(namespaces, timestamptz, integer)', 'r2_earlier(change, interval)',
        'r2_earlier(timestamptz, interval)', 'r2_early_obstacle(text, text, text, wanted, text)',
        'r2_end_pauses(imports, namespace_state)', 'r2_ensure_namespace(text, text)', 'r2_enter(text, text)',
        'r2_enter_one_of(text, text)', 'r2_exclude_writers(text)', 'r2_exported(changes, text)',
        'r2_exported(claims, text)', 'r2_exported(hold_records, text, owners[])', 'r2_fellow_bids(bid[], bid)',
        'r2_find_id_conflicts(imports)', 'r2_find_name_conflicts(imports)',
        'r2_find_obstacle(text, text, text, wanted, timestamptz, text, text[])',
        'r2_first_open_tag(text, text, text, wanted, text, wanted[], text[])',
        'r2_first_refusal(bid[], boolean, timestamptz)', 'r2_forget_carried_requests(imports)',
        'r2_forget_holds(text, text)', 'r2_gate_count()', 'r2_give_other_id(imports, import_rows, text)',
        'r2_give_positions(text, tid[], bigint)', 'r2_grant_bid(bid[], integer, text, wanted)',
        'r2_has_claims(text, text)', 'r2_has_part(wanted)', 'r2_has_readings(text)', 'r2_history_start(text)',
        'r2_hold_for_party(owners, text, text, subject, timestamptz)',
        'r2_hold_old_name(rules, text, owners, claim_kind)',
        'r2_hold_records_in(text, text, text, text, text, timestamptz, uuid, integer)',
        'r2_holds_from(text, text, text, subject, text, integer)', 'r2_id_clashes(imports)',
        'r2_id_conflict(import_rows)', 'r2_id_in_target(imports, text, text)', 'r2_import_obstacle(text, text, text)',
        'r2_imports_of_twins(text, bigint, bigint)', 'r2_is_account(text)', 'r2_is_awaited(text, text, wanted)',
        'r2_is_bar(claim_kind, text)', 'r2_is_coming_back(owners, owners)', 'r2_is_contested(text, text, text, text)',
        'r2_is_exact(text)', 'r2_is_for_its_owner(claim_kind, text)', 'r2_is_from_sale(claim_kind, text)',
        'r2_is_held(import_rows)', 'r2_is_held_as_spelt(text, text, text, wanted, timestamptz)',
        'r2_is_live(claim_kind, timestamptz, timestamptz)', 'r2_is_old_twin(text, text, text, wanted)',
        'r2_is_own_doing(text, text, text, wanted)', 'r2_is_pending(text, text)', 'r2_is_plain(wanted)',
        'r2_is_same_request(requests, request)', 'r2_is_ticket_taken(bigint)', 'r2_is_whole(text)',
        'r2_judge_retired(text, subject, wanted)', 'r2_key_in(text, text[], text[])', 'r2_key_lock(text)',
        'r2_key_obstacle(text, text, text, wanted, timestamptz, text, text[])', 'r2_label(claim_kind, text, text)',
        'r2_lags(text, integer)', 'r2_last_position(text)', 'r2_leave_holds(rules, subject, text, owners, integer)',
        'r2_leavers(bid[])', 'r2_limit_waits(integer)', 'r2_lineage(text, text)', 'r2_lineages(text[], text[])',
        'r2_lock_all(text[], bigint[])', 'r2_lock_job(text, text, integer)', 'r2_lock_name(text, wanted)',
        'r2_lock_names(text[], wanted[])', 'r2_lock_subject(text, text, text)',
        'r2_lock_subjects(text[], text[], text[])', 'r2_losing_incumbent(import_rows)', 'r2_lost_name(owners)',
        'r2_make_way(import_rows, wanted)', 'r2_may_refuse_early(text, text, text, text)',
        'r2_merged_as(text, text, text)', 'r2_merged_at(text, text)', 'r2_move_release_hold(owners, wanted)',
        'r2_name_of(claims)', 'r2_name_of(owners)', 'r2_name_on_arrival(wanted, owners)', 'r2_names_asked_for(bid[])',
        'r2_names_in(text, text[], text[], text, boolean, integer)', 'r2_namespace_refusal(text, text)',
        'r2_namespaces_of(text)', 'r2_namespaces_of_job(imports)',
        'r2_naming_refusal(rules, subject, owners, wanted, timestamptz, text, text[], owner_state, boolean)',
        'r2_needs_tag(text)', 'r2_nobody(text)', 'r2_number_changes(text, integer)',
        'r2_number_for_reader(text, bigint, integer)',
        'r2_obstacle(text, text, text, wanted, timestamptz, text, text[])', 'r2_old_twins(owners)',
        'r2_oldest_snapshot_age()', 'r2_open_choices(text, text, text, owners, wanted, wanted, screening)',
        'r2_opens(claims, subject, bytea)', 'r2_own_fate(text, text, text, text)',
        'r2_own_tags(text, text, text, wanted)', 'r2_owner_lock(text)', 'r2_owner_row(text, text)',
        'r2_part_of(wanted)', 'r2_pick_winner(text, text, text)', 'r2_prepared_before(text, text, request)',
        'r2_put_bar(text, text, wanted, text, text)', 'r2_put_block(text, wanted, timestamptz, text, text)',
        'r2_put_hold(text, claim_kind, wanted, text, timestamptz, text, boolean, text, text, text)',
        'r2_queue_for(bigint)', 'r2_reading_refusal(text, text)', 'r2_readings_in_use(text, wanted)',
        'r2_reclaim_name(text, rules, subject, wanted, text)',
        'r2_record_hold(text, text, text, wanted, timestamptz, text, text, text, text, boolean)',
        'r2_record_of(text, text, request)', 'r2_redeem(text, rules, subject, owners, bytea, screening)',
        'r2_reinstate(import_rows)', 'r2_remember(text, subject, request, reply)', 'r2_replay(text, text, request)',
        'r2_reservation_of(text, text)', 'r2_reserving_refusal(text, rules, subject, wanted, timestamptz, boolean)',
        'r2_result_of(requests)', 'r2_resume_at(bigint, tid[], integer)',
        'r2_run_of_tags(text, text, integer, integer)', 'r2_sale_refusal(owners, wanted, subject, subject)',
        'r2_save_row(import_rows)', 'r2_screening_refusal(screening, text)', 'r2_send_back(changes)',
        'r2_set_state(text, namespace_state, text)', 'r2_settle_incumbent(import_rows)', 'r2_settled_bids(bid[])',
        'r2_spare_tags(text, wanted, integer)', 'r2_spend_wait(timestamptz)', 'r2_stage_incumbents(imports)',
        'r2_standbys_missing(pg_lsn)', 'r2_stop_taking_tickets()',
        'r2_subject_refusal(subject, owners, owner_state, boolean)', 'r2_successors(text)', 'r2_tag_of(text)',
        'r2_tagged(text, subject, wanted, text, wanted[])', 'r2_take_locks(text, bigint, bigint)',
        'r2_take_name(rules, text, text, owners, wanted, uuid)', 'r2_takes_tickets()',
        'r2_tenure(text, text, timestamptz)', 'r2_ticket(text, bigint)',
        'r2_transfer_refusal(subject, owners, owners)', 'r2_twins_before(text, wanted, timestamptz)',
        'r2_unknown_owners(text[], text[])', 'r2_use_up_claims(text, text, text)', 'r2_wait_left()',
        'r2_was_imported(text, text, text, bigint)', 'r2_with_arrival(reply)', 'r2_with_predecessors(text)',
        'r2_with_predecessors(text[])', 'r2_with_promised_name(text, text, reply)', 'r2_with_tag(wanted, text)',
        'r2_without_tag(text)',
        'r2_write_change(owners, change_kind, wanted, text, text, owners, uuid, owner_state, boolean)',
        'r2_writes_wait_for_a_standby()', 'r2_wrong_stage(imports)', 'read_events(text, bigint, integer)',
        'read_events(text, bigint, integer, integer)',
        'reclaim(text, rules, subject, text[], bigint[], bigint[], wanted, text, integer)',
        'redeem(text, rules, subject, owners, bytea)', 'reinstate(import_rows)',
        'release(text, rules, subject, request)', 'release(text, rules, subject, request, text, integer, integer)',
        'remember(text, subject, request, reply)', 'replay(text, text, request)', 'reservation_of(text, text)',
        'reserve(text, rules, subject, wanted, bytea, interval)',
        'reserve(text, rules, subject, wanted, bytea, interval, text, integer)',
        'restore(text, rules, subject, request, wanted)',
        'restore(text, rules, subject, request, wanted, screening, integer)', 'save_row(import_rows)',
        'search(text, text, text, text, integer)',
        'search_names(text, text, text[], text[], integer, text, boolean, integer)',
        'sell(text, rules, subject, request, wanted, wanted, subject, interval, subject, interval, integer)',
        'send_back(changes)', 'set_state(text, namespace_state, text)', 'settle_incumbent(import_rows)',
        'stage_incumbents(imports)', 'status(text, rules, subject)', 'subject_refusal(subject, owners, owner_state)',
        'subscribe(text, text, text, boolean, integer)', 'subscribe(text, text, text, boolean, integer, integer)',
        'sweep(text, integer, interval)', 'sweep(text, integer, interval, bigint[], integer)',
        'take_locks(text, bigint, bigint)', 'take_name(rules, text, owners, wanted, uuid)',
        'throttle(text, text, text, text, integer, interval)',
        'throttle(text, text, text, text, integer, interval, integer)',
        'transfer(text, rules, subject, request, text, text, text, wanted, wanted)',
        'transfer(text, rules, subject, request, text, text, text, wanted, wanted, text, integer, screening, integer)',
        'unsubscribe(text, text)', 'unsubscribe(text, text, integer)', 'use_up_claims(text, text, text)',
        'wait_limit(integer, integer)', 'withdraw(text, uuid)', 'withdraw(text, uuid, integer)',
        'write_change(owners, change_kind, wanted, text, text, owners, uuid, owner_state)', 'wrong_stage(imports)'
    ];
    v_functions text;
    v_type      regtype;
BEGIN
    SELECT string_agg(p.oid::regprocedure::text, ', ') INTO v_functions FROM pg_catalog.pg_proc AS p
    WHERE pronamespace = 'name_registry'::regnamespace
      AND proname || '(' || replace(
          regexp_replace(oidvectortypes(proargtypes), 'name_registry[.]|_of_format_2', '', 'g'), 'timestamp with time zone', 'timestamptz'
      ) || ')' = ANY (c_functions)
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE refclassid = p.tableoid AND refobjid = p.oid);
    IF v_functions IS NOT NULL THEN
        EXECUTE 'DROP FUNCTION ' || v_functions;
    END IF;

    FOREACH v_type IN ARRAY ARRAY(
        SELECT 'name_registry.' || unnest(ARRAY[
            'bid', 'rules', 'subject', 'request', 'wanted', 'reply', 'claim', 'kept_request', 'current_name',
            'screening', 'hold_record', 'claim_kind_of_format_2'
        ])
    )::regtype[] LOOP
        CONTINUE WHEN EXISTS (
            SELECT FROM pg_catalog.pg_type AS t
            JOIN pg_catalog.pg_depend ON refclassid = t.tableoid AND refobjid IN (t.oid, t.typarray) AND deptype = 'n'
            WHERE t.oid = v_type
        );
        EXECUTE format('DROP TYPE %s', v_type);
    END LOOP;

    -- This type stays, because `requests.carried` stores it.
    ALTER TYPE name_registry.change RENAME TO carried_change;
END $$;
