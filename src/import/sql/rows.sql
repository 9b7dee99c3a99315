-- The target's owner from which the plan takes this row's name, if there is one.
CREATE FUNCTION helper.losing_incumbent(r name_registry.import_rows)
RETURNS name_registry.import_rows LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.import_rows;
BEGIN
    SELECT * INTO v FROM name_registry.import_rows
    WHERE namespace = r.namespace AND job = r.job AND name_key = r.name_key AND name_conflict = 'collision'
      AND origin = 'incumbent' AND fate = 'replace' AND given_name IS NULL AND 'keep' IN (r.fate, r.decision);
    RETURN v;
END $$;

-- Whether the judge keeps the row from the name that it brings along. The plan settles a collision with an owner
-- by rank, and with it any hold that the loser has left on the name. Holds that come with this same merge stood
-- beside the name in their source.
CREATE FUNCTION helper.is_held(r name_registry.import_rows) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_loser  text := (helper.losing_incumbent(r)).owner;
    v_wanted helper.wanted := helper.as_wanted(r.name, r.name_key, r.look_key);
BEGIN
    RETURN (helper.judge(helper.as_subject('import', NULL, r.owner), v_wanted, ARRAY(
        SELECT x FROM unnest(helper.rights_on(r.namespace, v_wanted)) AS x
        WHERE kind NOT IN ('current', 'awaited') AND copied_by IS DISTINCT FROM r.job
          AND (owner = v_loser AND kind <> 'prepared') IS NOT TRUE
    ))).outcome IS NOT NULL;
END $$;

-- Whether the job can give the row's owner a name that it does not bring along. It is judged as a player is, but
-- what the job itself awaits does not count, nor do the names of `p_twins`.
CREATE FUNCTION helper.may_give(r name_registry.import_rows, p_wanted helper.wanted, p_twins text[] DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (helper.judge(helper.as_subject('player', NULL, r.owner), p_wanted, ARRAY(
        SELECT x FROM unnest(helper.overlooking(helper.rights_on(r.namespace, p_wanted), p_twins)) AS x WHERE kind <> 'awaited'
    ))).outcome IS NULL;
END $$;

-- The id that a merge has given a source's owner in the target.
CREATE FUNCTION helper.merged_as(p_namespace text, p_source text, p_owner text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_owner text;
BEGIN
    SELECT owner INTO v_owner FROM name_registry.changes
    WHERE peer_namespace = p_source AND peer_owner = p_owner AND namespace = p_namespace AND kind = 'merged'
    ORDER BY changed_at DESC;
    RETURN v_owner;
END $$;

-- The id that a job has given a source's owner, or is to give it. Null if the owner does not come.
CREATE FUNCTION helper.id_in_target(j name_registry.imports, p_source text, p_owner text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_owner text;
BEGIN
    SELECT owner INTO v_owner FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND peer_namespace = p_source AND peer_owner = p_owner
      AND fate <> 'skip';
    IF FOUND THEN
        RETURN v_owner;
    END IF;

    -- An abandoned attempt leaves ids behind that have no owner.
    v_owner := helper.merged_as(j.namespace, p_source, p_owner);
    RETURN CASE WHEN (helper.owner_row(j.namespace, v_owner)).state <> 'moved' THEN v_owner END;
END $$;

-- The staged row as the owner that it was before it came here.
CREATE FUNCTION helper.as_owner(r name_registry.import_rows)
RETURNS helper.owner LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        r.peer_namespace, r.peer_owner, r.version, NULL, r.renamed_at, NULL, r.needs_name, r.name, r.name_key, r.look_key, NULL
    )::helper.owner
$$;

-- Whether the target knows the row's id: 'registered' if as this same owner, 'clash' if as
-- another. The host's own rows have the target's ids, so they never clash.
CREATE FUNCTION helper.id_conflict(r name_registry.import_rows)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    o       helper.owner := helper.owner_row(r.namespace, r.owner);
    v_owner text;
BEGIN
    IF r.peer_owner IS NULL THEN
        RETURN CASE WHEN o.version IS NOT NULL OR helper.is_pending(o) THEN 'registered' END;
    END IF;

    -- An abandoned attempt at this merge leaves an owner here only if it was in use by then.
    FOR v_owner IN
        SELECT owner FROM name_registry.changes
        WHERE peer_namespace = r.peer_namespace AND peer_owner = r.peer_owner
          AND namespace = r.namespace AND kind = 'merged'
    LOOP
        IF (helper.owner_row(r.namespace, v_owner)).state <> 'moved' THEN
            RETURN 'registered';
        END IF;
    END LOOP;

    IF helper.is_pending(o)
        OR (o.version IS NOT NULL AND NOT helper.is_coming_back(helper.as_owner(r), o))
    THEN
        RETURN 'clash';
    END IF;
    RETURN NULL;
END $$;

-- A row's fate before any rival is counted.
CREATE FUNCTION helper.own_fate(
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
CREATE FUNCTION helper.pick_winner(p_namespace text, p_job text, p_name_key text)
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
