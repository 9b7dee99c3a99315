-- Sends an owner that a merge had copied back to its source, unless it has been used here since.
CREATE FUNCTION helper.send_back(c name_registry.changes)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o      helper.owner := helper.owner_row(c.namespace, c.owner);
    v_peer helper.owner;
BEGIN
    IF o.version = c.version AND NOT helper.is_pending(o) THEN
        v_peer.namespace := c.peer_namespace;
        v_peer.owner := c.peer_owner;
        PERFORM helper.write_change(o, 'moved_out', NULL, NULL, p_peer => v_peer, p_state => 'moved');
    END IF;
END $$;

-- Gives a name back to an owner of the target (an incumbent) that lost the name to an owner that the merge had copied.
CREATE FUNCTION helper.reinstate(r name_registry.import_rows)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o        helper.owner := helper.owner_row(r.namespace, r.owner);
    v_wanted helper.wanted := helper.name_of(helper.as_owner(r));
    v_loss   helper.right := helper.loss_of(helper.as_owner(r), r.namespace, r.owner);
BEGIN
    -- The name may exist beside look-alikes that were there before the loss, but not beside a look-alike that has come
    -- since.
    v_loss.since := o.changed_at;
    IF o.version = r.version AND NOT helper.is_pending(o) AND helper.may_give(r, v_wanted, v_loss) THEN
        PERFORM helper.write_change(
            o, CASE o.state WHEN 'current' THEN 'restored'::name_registry.change_kind ELSE 'displaced' END,
            v_wanted, NULL, p_state => o.state
        );
    END IF;
END $$;

-- Deletes the requests that came from the job's sources, except those of owners that are here.
CREATE FUNCTION helper.forget_carried_requests(j name_registry.imports)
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

-- Sends back a batch of one source's owners. Returns the id of the last owner, or null if there was none.
CREATE FUNCTION helper.send_batch_back(p_namespace text, p_source text, p_after text, p_limit integer)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.changes;
BEGIN
    FOR c IN
        SELECT * FROM name_registry.changes
        WHERE peer_namespace = p_source AND peer_owner > p_after AND namespace = p_namespace AND kind = 'merged'
          -- Ignore arrivals from an earlier attempt at this merge, which have already been undone.
          AND version = (SELECT o.version FROM name_registry.owners AS o WHERE o.namespace = p_namespace AND o.owner = changes.owner)
        ORDER BY peer_owner LIMIT p_limit
    LOOP
        PERFORM helper.send_back(c);
    END LOOP;
    RETURN c.peer_owner;
END $$;

CREATE FUNCTION helper.reinstate_incumbents(p_namespace text, p_job text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.import_rows;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = p_job AND is_reported AND origin = 'incumbent' AND given_name IS NOT NULL
    LOOP
        PERFORM helper.reinstate(r);
    END LOOP;
END $$;

-- Ends a job's pauses, and undoes a batch of what the job has copied. The sources then count again. Returns where the
-- next batch starts, or nothing when everything is undone.
CREATE FUNCTION routine.import_abandon(
    p_namespace text,
    p_job       text,
    p_from      helper.source_cursor,
    p_limit     integer,
    p_deadline  timestamptz,
    OUT stop    helper.stop,
    OUT value   helper.source_cursor
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_source   text;
    v_last     text;
BEGIN
    stop := helper.stage_stop(j.stage, '{staging, planned, applying, abandoning}');
    IF stop.snag IS NOT NULL THEN
        RETURN;
    ELSIF j.stage <> 'abandoning' THEN
        -- Do this first. Once a source is open, its owners can be erased, and the erasure of an owner that was not
        -- copied yet would not find its requests here.
        PERFORM helper.forget_carried_requests(j);
        PERFORM helper.end_pauses(j, 'open', helper.renewed(p_deadline));
        UPDATE name_registry.imports SET stage = 'abandoning' WHERE namespace = p_namespace AND job = p_job;
        value := p_from;
        RETURN;
    END IF;

    FOREACH v_source IN ARRAY j.sources[coalesce(array_position(j.sources, p_from.source), 1):] LOOP
        PERFORM helper.exclude_writers(p_namespace, p_deadline);
        v_last := helper.send_batch_back(p_namespace, v_source, CASE WHEN v_source = p_from.source THEN p_from.after ELSE '' END, p_limit);
        IF v_last IS NOT NULL THEN
            value := ROW(v_source, v_last);
            RETURN;
        END IF;
    END LOOP;
END $$;

-- Deletes the plan of a job that is undone, and gives incumbents their names back.
CREATE FUNCTION routine.import_reinstate(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
BEGIN
    IF j.stage = 'abandoning' THEN
        -- There can be many of these rows, so they are deleted before the writers are made to wait.
        DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND origin <> 'incumbent';
        PERFORM helper.delete_orphan_rows(p_namespace);
        PERFORM helper.forget_carried_requests(j);

        PERFORM helper.exclude_writers(p_namespace, helper.renewed(p_deadline));
        -- An owner that stays in the target keeps its bars, and the rights that go with its placeholder.
        DELETE FROM name_registry.claims AS c WHERE namespace = p_namespace AND name_key > '' AND copied_by = p_job AND (
            SELECT (c.kind = 'barred' OR helper.goes_with_placeholder(c.kind)) AND o.state <> 'moved'
            FROM name_registry.owners AS o WHERE o.namespace = p_namespace AND o.namespace = c.namespace AND o.owner = c.owner
        ) IS NOT TRUE;
        PERFORM helper.reinstate_incumbents(p_namespace, p_job);
    END IF;
    RETURN helper.stage_stop(j.stage, '{abandoning}');
END $$;

-- The last step of giving a job up.
CREATE FUNCTION routine.import_forget(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
BEGIN
    IF j.stage = 'abandoning' THEN
        DELETE FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
        PERFORM helper.delete_orphan_rows(p_namespace);
        PERFORM helper.update_gates(p_namespace, helper.renewed(p_deadline));
    END IF;
    RETURN helper.stage_stop(j.stage, '{abandoning}');
END $$;
