-- A batch keeps the target's writers out while it runs, so nothing here locks a name. The rows that keep their names
-- are applied first, so that no other row can get one of those names as a replacement.

CREATE FUNCTION helper.save_row(r name_registry.import_rows)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_registry.import_rows
    SET name = r.name, look_key = r.look_key, fate = r.fate, decision = r.decision,
        given_name = r.given_name, version = r.version, is_late = r.is_late,
        id_conflict = r.id_conflict, name_conflict = r.name_conflict, is_reported = r.is_reported OR r.is_late
    WHERE namespace = r.namespace AND job = r.job AND position = r.position;
END $$;

-- Raises an exception if no placeholder is free. `import_batch` catches the exception, which undoes its batch.
CREATE FUNCTION helper.placeholder_for(r name_registry.import_rows, p_stems helper.stem[]) RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    v helper.wanted := helper.with_placeholder(r.namespace, helper.stem_for(p_stems, r.owner));
BEGIN
    IF v.form = 'stem' THEN
        RAISE program_limit_exceeded;
    END IF;
    RETURN v;
END $$;

-- Gives a placeholder to an incumbent that has lost its name, even if it has been released since.
CREATE FUNCTION helper.displace(p_loser name_registry.import_rows, p_stems helper.stem[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o        helper.owner := helper.owner_row(p_loser.namespace, p_loser.owner);
    v_wanted helper.wanted;
BEGIN
    IF o.name_key = p_loser.name_key AND NOT helper.is_pending(o) THEN
        v_wanted := helper.placeholder_for(p_loser, p_stems);
        p_loser.name := o.name;
        p_loser.look_key := o.look_key;
        p_loser.given_name := v_wanted.name;
        p_loser.version := (helper.write_change(o, 'displaced', v_wanted, NULL, p_state => o.state)).version;
        PERFORM helper.save_row(p_loser);
    END IF;
END $$;

-- Frees the row's name, if the plan took it from an incumbent that still has it in any spelling. Returns what keeps the
-- row from the name: 'held', 'collision' or null.
CREATE FUNCTION helper.make_way(r name_registry.import_rows, p_stems helper.stem[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_bearer helper.owner := helper.owner_row(r.namespace, helper.bearer(r.namespace, r.name_key));
    v_loser  name_registry.import_rows := helper.losing_incumbent(r);
BEGIN
    IF r.origin = 'released' THEN
        RETURN NULL;
    ELSIF helper.is_held(r) THEN
        RETURN 'held';
    ELSIF v_bearer.owner IS NOT NULL
        AND (v_bearer.owner = v_loser.owner AND NOT helper.is_pending(v_bearer)) IS NOT TRUE
    THEN
        RETURN 'collision';
    END IF;

    PERFORM FROM name_registry.import_rows
    WHERE namespace = r.namespace AND job = r.job AND name_key = r.name_key AND name_conflict = 'collision'
      AND position <> r.position AND decision = 'keep' AND origin <> 'incumbent' AND fate = 'replace' AND given_name IS NULL;
    IF FOUND THEN
        RETURN 'collision';
    ELSIF v_loser.owner IS NOT NULL THEN
        PERFORM helper.displace(v_loser, p_stems);
    END IF;
    RETURN NULL;
END $$;

-- The name that the host chose for a row, if the host chose a name and that name is free.
CREATE FUNCTION helper.chosen_name(r name_registry.import_rows)
RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    v helper.wanted := helper.as_wanted(r.new_name, r.new_name_key, r.new_look_key);
BEGIN
    RETURN CASE WHEN r.decision IS NOT DISTINCT FROM 'rename' AND helper.may_give(r, v) THEN v END;
END $$;

-- Finishes the row of an incumbent that lost its contest. If it lost to an owner, it already has its placeholder,
-- unless it has taken another name.
CREATE FUNCTION helper.settle_incumbent(r name_registry.import_rows, p_stems helper.stem[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_wanted helper.wanted := helper.chosen_name(r);
    o        helper.owner;
BEGIN
    PERFORM FROM name_registry.import_holds
    WHERE namespace = r.namespace AND job = r.job AND name_key = r.name_key AND conflict = 'collision' AND fate = 'keep'
      AND r.given_name IS NULL AND (owner IS DISTINCT FROM r.owner AND source <> namespace) IS TRUE;
    IF FOUND THEN
        PERFORM helper.displace(r, p_stems);
        SELECT * INTO r FROM name_registry.import_rows WHERE namespace = r.namespace AND job = r.job AND position = r.position;
    END IF;

    o := helper.owner_row(r.namespace, r.owner);
    IF r.given_name IS NULL THEN
        r.fate := 'skip';
        r.is_late := o.version <> r.version;
    ELSIF v_wanted.name IS NOT NULL AND o.version = r.version AND NOT helper.is_pending(o) THEN
        r.version := (helper.write_change(o, 'displaced', v_wanted, NULL, p_state => o.state)).version;
        r.given_name := v_wanted.name;
    END IF;
    PERFORM helper.save_row(r);
END $$;

-- Applies one row the slow way, checking everything again. A row that was planned to keep its name, but cannot, is left
-- for the second pass. Returns whether the row is finished.
CREATE FUNCTION helper.apply_row(r name_registry.import_rows, p_stems helper.stem[])
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_peer     helper.owner := helper.as_owner(r);
    v_wanted   helper.wanted := helper.chosen_name(r);
    v_conflict text := coalesce(r.id_conflict, helper.id_conflict(r));
BEGIN
    IF v_conflict IS NOT NULL THEN
        r.id_conflict := v_conflict;
        -- A row that waits for another id is applied in the second pass, but it has still won its name.
        r.decision := CASE WHEN v_conflict = 'clash' AND r.fate = 'keep' THEN 'keep' ELSE r.decision END;
        r.fate := CASE v_conflict WHEN 'clash' THEN 'replace' ELSE 'skip' END;
        r.is_late := true;
        PERFORM helper.save_row(r);
        RETURN r.fate = 'skip';
    END IF;

    -- A loser keeps its name after all if the winner never arrived.
    IF r.name_key IS NOT NULL AND coalesce(r.decision, 'keep') = 'keep' THEN
        v_conflict := helper.make_way(r, p_stems);
        IF v_conflict IS NULL THEN
            v_wanted := helper.name_of(v_peer);
            r.fate := 'keep';
        ELSIF r.fate = 'keep' THEN
            r.name_conflict := v_conflict;
            r.fate := 'replace';
            r.is_late := true;
            PERFORM helper.save_row(r);
            RETURN false;
        END IF;
    END IF;

    v_wanted := CASE WHEN v_wanted.name IS NULL THEN helper.placeholder_for(r, p_stems) ELSE v_wanted END;
    PERFORM helper.write_change(
        helper.owner_row(r.namespace, r.owner),
        CASE WHEN r.peer_owner IS NULL THEN 'imported'::name_registry.change_kind ELSE 'merged' END,
        v_wanted, NULL, p_peer => v_peer,
        p_state => CASE r.origin WHEN 'released' THEN 'released'::name_registry.owner_state ELSE 'current' END
    );
    r.given_name := v_wanted.name;
    PERFORM helper.save_row(r);
    RETURN true;
END $$;

-- Applies the rows in a range that keep their names. Returns how many rows are finished.
--
-- If the target was empty when it was paused, the plan knows all its owners, unless a world has confirmed an owner
-- since. So the first attempt relies on the unique indexes to notice such an owner, and only the retry looks for it.
CREATE FUNCTION helper.apply_keepers(
    j          name_registry.imports,
    p_through  bigint,
    p_stems    helper.stem[],
    p_deadline timestamptz,
    p_is_retry boolean DEFAULT false
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    v_done      bigint := 0;
    v_count     integer;
    v_after     bigint;
    v_now       timestamptz;
    r           name_registry.import_rows;
BEGIN
    -- Scalar subqueries, because the planner would turn EXISTS into a hash of the whole namespace.
    FOR r IN
        SELECT i.* FROM name_registry.import_rows AS i
        WHERE i.namespace = v_namespace AND i.job = j.job AND i.position > j.kept_through AND i.position <= p_through
          AND i.fate = 'keep' AND i.origin <> 'incumbent'
          AND coalesce(
              i.id_conflict,
              CASE WHEN i.target_is_live OR p_is_retry THEN coalesce(
                  i.name_conflict,
                  (SELECT 'known id' FROM name_registry.owners WHERE namespace = v_namespace AND owner = i.owner),
                  (SELECT 'taken' FROM name_registry.owners
                   WHERE namespace = v_namespace AND name_key = i.name_key AND state = 'current')
              ) END,
              CASE WHEN (SELECT true FROM name_registry.claims WHERE namespace = v_namespace AND name_key >= '' LIMIT 1) THEN coalesce(
                  (SELECT 'pending id' FROM name_registry.claims WHERE namespace = v_namespace AND owner = i.owner LIMIT 1),
                  (SELECT 'claimed' FROM name_registry.claims WHERE namespace = v_namespace AND name_key = i.name_key LIMIT 1),
                  (SELECT 'blocked part' FROM name_registry.claims
                   WHERE strpos(i.name_key, '#') > 0 AND namespace = v_namespace AND name_key = helper.without_tag(i.name_key)
                   LIMIT 1)
              ) END
          ) IS NOT NULL
    LOOP
        v_done := v_done + helper.apply_row(r, p_stems)::integer;
    END LOOP;

    -- The remaining rows meet nothing in the target. They are inserted in key order, which is faster for the indexes of
    -- keys.
    v_now := clock_timestamp();
    INSERT INTO name_registry.owners (
        namespace, owner, version, state, name, name_key, look_key, needs_name, renamed_at, changed_at
    )
    SELECT namespace, owner, coalesce(version, 0) + 1,
           CASE origin WHEN 'released' THEN 'released'::name_registry.owner_state ELSE 'current' END,
           name, name_key, look_key, needs_name, renamed_at, v_now
    FROM name_registry.import_rows
    WHERE namespace = v_namespace AND job = j.job AND position > j.kept_through AND position <= p_through
      AND fate = 'keep' AND origin <> 'incumbent' AND given_name IS NULL
    ORDER BY name_key;
    GET DIAGNOSTICS v_count = ROW_COUNT;

    p_deadline := helper.renewed(p_deadline);
    SELECT * INTO v_after FROM routine.take_positions(v_namespace, v_count, p_deadline);

    -- The window names the namespace, so that Citus can leave the statement to its worker.
    INSERT INTO name_registry.changes (
        namespace, owner, version, kind, old_name, old_key, new_name, new_key, needs_name,
        peer_namespace, peer_owner, changed_at, position
    )
    SELECT namespace, owner, coalesce(version, 0) + 1,
           CASE origin WHEN 'row' THEN 'imported'::name_registry.change_kind ELSE 'merged' END,
           name,
           -- The changes of the losers have this key too. Without it here, history would show only the losers as having
           -- had the name.
           CASE WHEN name_conflict IS NOT NULL THEN name_key END,
           CASE WHEN origin <> 'released' THEN name END,
           CASE WHEN origin <> 'released' THEN name_key END,
           needs_name AND origin <> 'released', peer_namespace, peer_owner, v_now,
           v_after + row_number() OVER (PARTITION BY namespace ORDER BY position)
    FROM name_registry.import_rows
    WHERE namespace = v_namespace AND job = j.job AND position > j.kept_through AND position <= p_through
      AND fate = 'keep' AND origin <> 'incumbent' AND given_name IS NULL;

    DELETE FROM name_registry.import_rows
    WHERE namespace = v_namespace AND job = j.job AND position > j.kept_through AND position <= p_through
      AND NOT is_reported;
    UPDATE name_registry.import_rows SET given_name = name
    WHERE namespace = v_namespace AND job = j.job AND position > j.kept_through AND position <= p_through
      AND is_reported AND fate = 'keep' AND origin <> 'incumbent' AND given_name IS NULL;
    RETURN v_done + v_count;
EXCEPTION WHEN unique_violation THEN
    IF p_is_retry THEN
        RAISE;
    END IF;
    RETURN helper.apply_keepers(j, p_through, p_stems, p_deadline, p_is_retry => true);
END $$;

-- Applies a batch of the rows that do not keep their names, and returns the job with its progress.
CREATE FUNCTION helper.apply_losers(j name_registry.imports, p_limit integer, p_stems helper.stem[])
RETURNS name_registry.imports LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.import_rows;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.import_rows
        WHERE namespace = j.namespace AND job = j.job AND is_reported AND position > j.settled_through AND fate = 'replace'
        ORDER BY position LIMIT p_limit
    LOOP
        j.settled_through := r.position;
        IF r.origin = 'incumbent' THEN
            PERFORM helper.settle_incumbent(r, p_stems);
        ELSIF r.given_name IS NULL THEN
            j.done := j.done + helper.apply_row(r, p_stems)::integer;
        END IF;
    END LOOP;
    IF NOT FOUND THEN
        j.settled_through := j.last_position;
    END IF;
    RETURN j;
END $$;

CREATE TYPE helper.progress AS (done bigint, total bigint, is_last boolean);

CREATE FUNCTION routine.import_batch(
    p_namespace text,
    p_job       text,
    p_limit     integer,
    p_stems     helper.stem[],
    p_deadline  timestamptz,
    OUT stop    helper.stop,
    OUT value   helper.progress
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_through  bigint;
BEGIN
    -- Another operator has staged late rows, and has not planned them yet.
    PERFORM FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND position > j.last_position AND j.stage = 'planned' LIMIT 1;
    IF FOUND THEN
        PERFORM routine.import_analyse(p_namespace, p_job, p_deadline);
        p_deadline := helper.renewed(p_deadline);
        j := helper.lock_job(p_namespace, p_job, p_deadline);
    END IF;

    stop := helper.stage_stop(j.stage, '{planned, applying, done}');
    IF j.stage IN ('planned', 'applying') THEN
        PERFORM helper.exclude_writers(p_namespace, p_deadline);
        IF j.kept_through < j.last_position THEN
            v_through := least(j.kept_through + p_limit, j.last_position);
            j.done := j.done + helper.apply_keepers(j, v_through, p_stems, p_deadline);
            j.kept_through := v_through;
        ELSE
            -- Each of these rows takes about ten times as long as a row that keeps its name.
            j := helper.apply_losers(j, p_limit / 10 + 1, p_stems);
        END IF;
        UPDATE name_registry.imports
        SET stage = 'applying', done = j.done, kept_through = j.kept_through, settled_through = j.settled_through
        WHERE namespace = p_namespace AND job = p_job;
    END IF;
    value := ROW(j.done, j.total, j.stage = 'done' OR least(j.kept_through, j.settled_through) >= j.last_position);
EXCEPTION WHEN program_limit_exceeded THEN
    stop := helper.placeholder_stop(greatest(helper.lacking_placeholders(p_namespace, p_job, p_stems), 1));
END $$;
