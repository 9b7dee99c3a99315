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

-- Whether the judge refuses the row the name that it brings along. Other owners and the holds that the plan knows are
-- settled by the plan's contest. Blocks that come with this same merge do not count, because they existed beside the
-- name in their source.
CREATE FUNCTION helper.is_held(r name_registry.import_rows) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_subject helper.subject := helper.as_subject('import', NULL, r.owner);
    v_wanted  helper.wanted := helper.as_wanted(r.name, r.name_key, r.look_key);
    v_rights  helper.right[];
    v_stands  boolean;
    x         helper.right;
BEGIN
    FOR x IN SELECT * FROM unnest(helper.rights_on(r.namespace, v_wanted)) WHERE kind NOT IN ('current', 'awaited') LOOP
        SELECT fate = 'keep' AND (decision IS NOT NULL OR NOT helper.is_left(kind)) INTO v_stands FROM name_registry.import_holds
        WHERE namespace = r.namespace AND job = r.job AND id = x.id AND (helper.is_hold(kind)) IS TRUE;
        IF coalesce(v_stands, x.copied_by IS DISTINCT FROM r.job AND NOT helper.is_left(x.kind)) THEN
            v_rights := v_rights || x;
        END IF;
    END LOOP;
    IF v_rights IS NOT NULL AND r.peer_owner IS NOT NULL THEN
        v_subject.its_holds := helper.holds_kept_for(r.peer_namespace, r.peer_owner);
    END IF;
    RETURN (helper.judge(v_subject, v_wanted, v_rights)).outcome IS NOT NULL;
END $$;

-- Whether the job can give the row's owner a name that the owner does not bring along. The owner is judged as a player,
-- except that names which the job is still to give out do not count. `p_loss` is the owner's right to take the name
-- back, if it has that right.
CREATE FUNCTION helper.may_give(r name_registry.import_rows, p_wanted helper.wanted, p_loss helper.right DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN (helper.judge(helper.as_subject('player', NULL, r.owner), p_wanted, ARRAY(
        SELECT x FROM unnest(helper.rights_on(r.namespace, p_wanted) || p_loss) AS x WHERE kind <> 'awaited'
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

-- The id that an owner will have in the target when the job is done, wherever the owner is now. Null if it will not be
-- in the target.
CREATE FUNCTION helper.id_in_target(j name_registry.imports, p_namespace text, p_owner text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
    v_owner     text;
    v_planned   text;
BEGIN
    FOR v_namespace, v_owner IN SELECT * FROM helper.lineage(p_namespace, p_owner) WHERE p_owner IS NOT NULL LOOP
        IF v_namespace = j.namespace AND (helper.owner_row(v_namespace, v_owner)).state IN ('current', 'released') THEN
            RETURN v_owner;
        ELSIF v_namespace = ANY (j.sources) AND v_planned IS NULL THEN
            SELECT owner INTO v_planned FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job AND peer_namespace = v_namespace AND peer_owner = v_owner AND fate <> 'skip';
        END IF;
    END LOOP;
    RETURN v_planned;
END $$;

CREATE FUNCTION helper.claim_row(p_namespace text, p_id uuid) RETURNS name_registry.claims LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    c           name_registry.claims;
BEGIN
    SELECT * INTO c FROM name_registry.claims WHERE namespace = v_namespace AND id = p_id AND kind <> 'reserved';
    RETURN c;
END $$;

-- `id_in_target` for a claim's owner. A copied claim has no owner if its owner was in another world, so the owner is
-- then read from the original claim.
CREATE FUNCTION helper.holder_in_target(j name_registry.imports, p_namespace text, p_id uuid) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    c           name_registry.claims := helper.claim_row(p_namespace, p_id);
BEGIN
    IF c.owner IS NULL AND c.copied_by IS NOT NULL AND c.kind NOT IN ('promised', 'blocked') THEN
        FOREACH v_namespace IN ARRAY helper.with_predecessors(ARRAY[p_namespace]) LOOP
            c := helper.claim_row(v_namespace, p_id);
            EXIT WHEN c.owner IS NOT NULL;
        END LOOP;
    END IF;
    RETURN helper.id_in_target(j, v_namespace, c.owner);
END $$;

-- The staged row as the owner that it was before it came here.
CREATE FUNCTION helper.as_owner(r name_registry.import_rows)
RETURNS helper.owner LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        r.peer_namespace, r.peer_owner, r.version, NULL, r.renamed_at, NULL, r.needs_name, r.name, r.name_key, r.look_key, NULL
    )::helper.owner
$$;

-- Whether the target already knows the row's id: 'registered' if the id belongs to this same owner, and 'clash' if it
-- belongs to another owner. Rows from the host's own table have the target's ids, so they never clash.
CREATE FUNCTION helper.id_conflict(r name_registry.import_rows)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    o       helper.owner := helper.owner_row(r.namespace, r.owner);
    v_owner text;
BEGIN
    IF r.peer_owner IS NULL THEN
        RETURN CASE WHEN o.version IS NOT NULL OR helper.is_pending(o) THEN 'registered' END;
    END IF;

    -- An abandoned attempt at this merge leaves an owner in the target only if the owner had already been used there.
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
        OR (o.version IS NOT NULL AND NOT helper.is_coming_back(helper.as_peer(r.peer_namespace, r.peer_owner), o))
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
