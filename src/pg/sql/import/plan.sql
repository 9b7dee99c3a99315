-- The staged row as the owner that it was before it came here.
CREATE OR REPLACE FUNCTION name_registry.as_peer(r name_registry.import_rows)
RETURNS name_registry.owners LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        r.version, NULL, r.renamed_at, NULL, r.needs_name,
        r.peer_namespace, r.peer_owner, r.name, r.name_key, r.look_key
    )::name_registry.owners
$$;

-- Whether the target knows the row's id: 'registered' if as this same owner, 'clash' if as
-- another. The host's own rows have the target's ids, so they never clash.
CREATE OR REPLACE FUNCTION name_registry.id_conflict(r name_registry.import_rows)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    o       name_registry.owners := name_registry.owner_row(r.namespace, r.owner);
    v_owner text;
BEGIN
    IF r.peer_owner IS NULL THEN
        RETURN CASE WHEN o.version IS NOT NULL OR name_registry.is_pending(r.namespace, r.owner) THEN 'registered' END;
    END IF;

    -- An abandoned attempt at this merge leaves an owner here only if it was in use by then.
    FOR v_owner IN
        SELECT owner FROM name_registry.changes
        WHERE peer_namespace = r.peer_namespace AND peer_owner = r.peer_owner
          AND namespace = r.namespace AND kind = 'merged'
    LOOP
        IF (name_registry.owner_row(r.namespace, v_owner)).state <> 'moved' THEN
            RETURN 'registered';
        END IF;
    END LOOP;

    IF name_registry.is_pending(r.namespace, r.owner)
        OR (o.version IS NOT NULL AND NOT name_registry.is_coming_back(name_registry.as_peer(r), o))
    THEN
        RETURN 'clash';
    END IF;
    RETURN NULL;
END $$;

-- A row's fate before any rival is counted.
CREATE OR REPLACE FUNCTION name_registry.own_fate(
    p_owner       text,
    p_name_key    text,
    p_id_conflict text,
    p_decision    text
) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_owner IS NULL OR p_id_conflict IN ('repeated', 'registered') THEN 'skip'
        WHEN p_name_key IS NULL OR p_decision IN ('placeholder', 'rename') THEN 'replace'
        ELSE 'keep'
    END
$$;

-- Picks who keeps a contested name: the host's word, then the highest rank, then the first row.
-- A row that changed after the plan was reviewed never takes a name from one that did not.
CREATE OR REPLACE FUNCTION name_registry.pick_winner(p_namespace text, p_job text, p_name_key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_winner bigint;
BEGIN
    SELECT position INTO v_winner FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND name_key = p_name_key AND name_conflict = 'collision'
      AND coalesce(decision, 'keep') = 'keep'
    ORDER BY decision IS NULL, is_late, rank DESC, position
    LIMIT 1;

    UPDATE name_registry.import_rows SET fate = CASE WHEN position = v_winner THEN 'keep' ELSE 'replace' END
    WHERE namespace = p_namespace AND job = p_job AND name_key = p_name_key AND name_conflict = 'collision';
END $$;

CREATE OR REPLACE FUNCTION name_registry.find_id_conflicts(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_position bigint;
    v_conflict text := CASE WHEN j.sources = '{}' THEN 'repeated' ELSE 'clash' END;
    r          name_registry.import_rows;
BEGIN
    FOR v_position IN
        SELECT position FROM (
            SELECT position, row_number() OVER (PARTITION BY owner ORDER BY position) AS occurrence
            FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job AND owner IS NOT NULL AND origin <> 'incumbent'
        ) AS t
        WHERE occurrence > 1
    LOOP
        UPDATE name_registry.import_rows SET id_conflict = v_conflict, is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = v_position;
    END LOOP;

    -- Importing a table again has nothing to say about the rows that already agree.
    DELETE FROM name_registry.import_rows AS i USING name_registry.owners AS o
    WHERE i.namespace = j.namespace AND i.job = j.job AND i.origin = 'row' AND i.id_conflict IS NULL
      AND o.namespace = j.namespace AND o.namespace = i.namespace AND o.owner = i.owner
      AND o.state = 'current' AND o.name = i.name;

    FOR r IN
        SELECT i.* FROM name_registry.import_rows AS i
        JOIN name_registry.owners AS o ON o.namespace = i.namespace AND o.owner = i.owner
        WHERE i.namespace = j.namespace AND i.job = j.job AND i.origin <> 'incumbent' AND i.id_conflict IS NULL
    LOOP
        v_conflict := name_registry.id_conflict(r);
        UPDATE name_registry.import_rows SET id_conflict = v_conflict, is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = r.position AND v_conflict IS NOT NULL;
    END LOOP;

    UPDATE name_registry.import_rows SET fate = name_registry.own_fate(owner, name_key, id_conflict, decision)
    WHERE namespace = j.namespace AND job = j.job AND is_reported;
END $$;

-- Stages the target's owners whose names are wanted, so that the host can rank them too.
CREATE OR REPLACE FUNCTION name_registry.stage_incumbents(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c_highest  CONSTANT bigint := 9223372036854775807;
    v_position bigint;
    o          name_registry.owners;
BEGIN
    SELECT coalesce(max(position), 0) INTO v_position FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job;

    FOR o IN
        SELECT t.* FROM name_registry.owners AS t
        JOIN (
            SELECT name_key FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job AND fate <> 'skip' AND origin <> 'released'
            GROUP BY name_key HAVING NOT bool_or(origin = 'incumbent')
        ) AS wanted USING (name_key)
        WHERE t.namespace = j.namespace AND t.state = 'current'
        ORDER BY t.name_key
    LOOP
        v_position := v_position + 1;
        INSERT INTO name_registry.import_rows (
            namespace, job, position, origin, rank, fate, is_reported,
            owner, version, name, name_key, look_key
        ) VALUES (
            j.namespace, j.job, v_position, 'incumbent', c_highest, 'keep', true,
            o.owner, o.version, o.name, o.name_key, o.look_key
        );
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION name_registry.find_name_conflicts(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_position bigint;
    r          name_registry.import_rows;
    v          record;
BEGIN
    FOR v IN
        SELECT name_key, array_agg(position) AS positions FROM name_registry.import_rows
        WHERE namespace = j.namespace AND job = j.job
          AND fate <> 'skip' AND origin <> 'released' AND name_key IS NOT NULL
        GROUP BY name_key HAVING count(*) > 1
    LOOP
        FOREACH v_position IN ARRAY v.positions LOOP
            UPDATE name_registry.import_rows SET name_conflict = 'collision', is_reported = true
            WHERE namespace = j.namespace AND job = j.job AND position = v_position;
        END LOOP;
        PERFORM name_registry.pick_winner(j.namespace, j.job, v.name_key);
    END LOOP;

    FOR r IN
        SELECT i.* FROM name_registry.import_rows AS i
        JOIN name_registry.claims AS c ON c.namespace = i.namespace AND c.name_key = i.name_key
        WHERE i.namespace = j.namespace AND i.job = j.job AND i.fate <> 'skip' AND i.origin IN ('row', 'current')
    LOOP
        CONTINUE WHEN NOT name_registry.is_held(r);
        UPDATE name_registry.import_rows SET name_conflict = 'held', fate = 'replace', is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = r.position;
    END LOOP;

    FOR v_position IN
        SELECT unnest(array_agg(position)) FROM (
            SELECT position, name_key, look_key FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job
              AND fate <> 'skip' AND origin <> 'released' AND look_key IS NOT NULL
            UNION ALL
            SELECT NULL, name_key, look_key FROM name_registry.owners
            WHERE namespace = j.namespace AND state = 'current'
        ) AS everyone
        GROUP BY look_key HAVING min(name_key) <> max(name_key)
    LOOP
        UPDATE name_registry.import_rows SET has_twin = true, is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = v_position;
    END LOOP;
END $$;

-- Works out the whole plan from the staged rows. Run again, it keeps the host's ranks and
-- decisions. It changes no claim.
CREATE OR REPLACE FUNCTION name_registry.import_analyse(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports := name_registry.lock_job(p_namespace, p_job);
BEGIN
    IF (j.stage IN ('staging', 'planned')) IS NOT TRUE THEN
        PERFORM name_registry.delete_orphan_rows(p_namespace);
        RETURN name_registry.wrong_stage(j);
    END IF;

    UPDATE name_registry.import_rows SET id_conflict = NULL, name_conflict = NULL, has_twin = false
    WHERE namespace = p_namespace AND job = p_job AND is_reported;

    PERFORM name_registry.find_id_conflicts(j);
    PERFORM name_registry.stage_incumbents(j);
    PERFORM name_registry.find_name_conflicts(j);

    SELECT count(*) FILTER (WHERE fate <> 'skip' AND origin <> 'incumbent'), coalesce(max(position), 0)
    INTO j.total, j.last_position
    FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job;

    UPDATE name_registry.imports SET stage = 'planned', total = j.total, last_position = j.last_position
    WHERE namespace = p_namespace AND job = p_job;
    RETURN name_registry.answer('applied');
END $$;

-- Takes a page of a paused source's owners. Deletes the staged rows that are out of date, and
-- returns the owners that have no row now.
CREATE OR REPLACE FUNCTION name_registry.import_unstaged(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_owners    text[],
    p_versions  bigint[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j          name_registry.imports := name_registry.lock_job(p_namespace, p_job);
    v_indexes  bigint[] := '{}';
    v_owner    text;
    v_version  bigint;
BEGIN
    IF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN name_registry.wrong_stage(j);
    END IF;

    FOR i IN 1 .. cardinality(p_owners) LOOP
        v_owner := p_owners[i];
        SELECT version INTO v_version FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = v_owner;
        CONTINUE WHEN v_version = p_versions[i];

        v_indexes := v_indexes || (i - 1)::bigint;
        IF v_version IS NOT NULL THEN
            DELETE FROM name_registry.import_rows
            WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = v_owner;
        END IF;
    END LOOP;
    RETURN name_registry.answer('applied', p_numbers => v_indexes);
END $$;
