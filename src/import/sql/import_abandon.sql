-- Sends an owner that a merge had copied back to its source, unless it has been used here since.
CREATE OR REPLACE FUNCTION helper.send_back(c name_registry.changes)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o      name_registry.owners := helper.owner_row(c.namespace, c.owner);
    v_peer name_registry.owners;
BEGIN
    IF o.version = c.version AND NOT helper.is_pending(c.namespace, c.owner) THEN
        v_peer.namespace := c.peer_namespace;
        v_peer.owner := c.peer_owner;
        PERFORM helper.write_change(o, 'moved_out', NULL, NULL, p_peer => v_peer, p_state => 'moved');
    END IF;
END $$;

-- Gives an incumbent that lost its name to such a copy that name again.
CREATE OR REPLACE FUNCTION helper.reinstate(r name_registry.import_rows)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o        name_registry.owners := helper.owner_row(r.namespace, r.owner);
    v_wanted name_registry.wanted := helper.name_of(helper.as_peer(r));
    -- Those that looked like it before, unlike one that has taken a look-alike since the copy left.
    v_twins  text[] := helper.twins_before(r.namespace, v_wanted, o.changed_at);
BEGIN
    IF o.version = r.version AND NOT helper.is_pending(r.namespace, r.owner)
        AND (helper.obstacle(r.namespace, NULL, r.owner, v_wanted, clock_timestamp(), 'import', v_twins)).outcome IS NULL
    THEN
        PERFORM helper.write_change(
            o, CASE o.state WHEN 'current' THEN 'restored'::name_registry.change_kind ELSE 'displaced' END,
            v_wanted, NULL, p_state => o.state
        );
    END IF;
END $$;

-- Deletes the requests that came from the job's sources, except those of owners that are here.
CREATE OR REPLACE FUNCTION helper.forget_carried_requests(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    v_sources   text[] := j.sources;
    v_origins   text[] := helper.with_predecessors(j.sources);
BEGIN
    DELETE FROM name_registry.requests AS r
    WHERE r.namespace = v_namespace AND r.ends_at > '-infinity' AND (r.carried).namespace = ANY (v_origins)
      AND (
          SELECT o.state <> 'moved' FROM name_registry.owners AS o
          JOIN name_registry.changes AS c ON c.namespace = o.namespace AND c.owner = o.owner
          WHERE o.namespace = v_namespace AND o.owner = r.owner
            AND (c.kind = 'merged' AND c.peer_namespace = ANY (v_sources)) IS TRUE
          LIMIT 1
      ) IS NOT TRUE;
END $$;

-- Lifts a job's pauses, and undoes a batch of what it has copied from its sources, which are the
-- truth again. Returns where to go on from, by source and owner, or nothing when the job is gone.
CREATE OR REPLACE FUNCTION name_registry.import_abandon(
    p_namespace text,
    p_job       text,
    p_source    bigint,
    p_after     text,
    p_limit     integer,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_source text;
    c        name_registry.changes;
    r        name_registry.import_rows;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    v_source := j.sources[p_source + 1];
    IF j.stage IS NULL OR j.stage = 'done' THEN
        RETURN helper.wrong_stage(j);
    ELSIF j.stage <> 'abandoning' THEN
        -- Once a source is open, its owners can be erased, and nothing leads here from those not yet copied.
        PERFORM helper.forget_carried_requests(j);
        PERFORM helper.end_pauses(j, 'open');
        UPDATE name_registry.imports SET stage = 'abandoning' WHERE namespace = p_namespace AND job = p_job;
        RETURN helper.answer('applied', NULL, ARRAY[p_after], ARRAY[p_source]);
    END IF;

    IF v_source IS NOT NULL THEN
        PERFORM helper.exclude_writers(p_namespace);
        FOR c IN
            SELECT * FROM name_registry.changes
            WHERE peer_namespace = v_source AND peer_owner > p_after AND namespace = p_namespace AND kind = 'merged'
              -- An earlier attempt at this merge left arrivals that are long undone.
              AND version = (SELECT o.version FROM name_registry.owners AS o
                             WHERE o.namespace = p_namespace AND o.owner = changes.owner)
            ORDER BY peer_owner LIMIT p_limit
        LOOP
            PERFORM helper.send_back(c);
        END LOOP;
        IF FOUND THEN
            RETURN helper.answer('applied', NULL, ARRAY[c.peer_owner], ARRAY[p_source]);
        END IF;
        RETURN helper.answer('applied', NULL, ARRAY[''], ARRAY[p_source + 1]);
    END IF;

    -- These can be many, so they go before the writers are made to wait.
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND origin <> 'incumbent';
    PERFORM helper.delete_orphan_rows(p_namespace);
    PERFORM helper.forget_carried_requests(j);

    PERFORM helper.exclude_writers(p_namespace);
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND name_key > '' AND copied_by = p_job;
    FOR r IN
        SELECT * FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = p_job AND is_reported
          AND origin = 'incumbent' AND given_name IS NOT NULL
    LOOP
        PERFORM helper.reinstate(r);
    END LOOP;

    DELETE FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    PERFORM helper.delete_orphan_rows(p_namespace);
    RETURN helper.answer('applied', p_numbers => '{}');
END $$;
