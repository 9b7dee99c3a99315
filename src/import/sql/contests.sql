-- Who gets a name that several owners and holds have a right to.

-- Whether the holder of `h` loses nothing when the other hold is redeemed. That is so if both are for the same party,
-- or were already on the same name in one source. A hold on a name that an owner left counts as that owner's, even if
-- it is also for an account.
CREATE FUNCTION helper.goes_with(h name_registry.import_holds, p_other name_registry.import_holds)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (
        h.owner = p_other.owner OR (h.account = p_other.account AND NOT helper.is_left(h.kind))
        OR (h.source = p_other.source AND h.source_key = p_other.source_key)
    ) IS TRUE
$$;

-- Picks the winner of a contest. These tests apply in order: the host decided for the rival; the rival is not just a
-- hold on a name that an owner left; the rival was in the plan that the host reviewed; it has the highest rank; its
-- source was given first. The target's owners and holds have the highest rank, unless the host gives them another.
CREATE FUNCTION helper.pick_winner(j name_registry.imports, p_name_key text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    v_job       text := j.job;
    v_sources   text[] := j.sources;
    v_row       bigint;
    v_owner     text;
    v_id        uuid;
    w           name_registry.import_holds;
    h           name_registry.import_holds;
BEGIN
    SELECT row_position, owner, id INTO v_row, v_owner, v_id FROM (
        SELECT position, owner, NULL::uuid, decision IS NULL, false, is_late, rank, peer_namespace, NULL, NULL::name_registry.claim_kind
        FROM name_registry.import_rows
        WHERE namespace = v_namespace AND job = v_job AND name_key = p_name_key AND name_conflict = 'collision'
          AND coalesce(decision, 'keep') = 'keep'
        UNION ALL
        SELECT NULL, owner, id, decision IS NULL, helper.is_left(kind), is_late AND source <> namespace,
               coalesce(rank, CASE WHEN source = namespace THEN 9223372036854775807 ELSE 0 END), source, source_key, kind
        FROM name_registry.import_holds
        WHERE namespace = v_namespace AND job = v_job AND name_key = p_name_key AND conflict = 'collision'
          AND decision IS DISTINCT FROM 'end'
    ) AS rivals (row_position, owner, id, is_undecided, is_left, is_late, rank, source, source_key, kind)
    ORDER BY is_undecided, is_left, is_late, rank DESC, array_position(v_sources, source::text COLLATE "C"),
             row_position, source_key, kind, id
    LIMIT 1;

    -- If a hold wins and its owner also has the name, then that owner wins.
    IF v_id IS NOT NULL THEN
        SELECT position INTO v_row FROM name_registry.import_rows
        WHERE namespace = v_namespace AND job = v_job AND name_key = p_name_key AND name_conflict = 'collision'
          AND coalesce(decision, 'keep') = 'keep' AND (owner = v_owner) IS TRUE;
        SELECT * INTO w FROM name_registry.import_holds WHERE namespace = v_namespace AND job = v_job AND id = v_id AND v_row IS NULL;
    END IF;

    UPDATE name_registry.import_rows SET fate = CASE WHEN position = v_row THEN 'keep' ELSE 'replace' END
    WHERE namespace = v_namespace AND job = v_job AND name_key = p_name_key AND name_conflict = 'collision';

    FOR h IN
        SELECT * FROM name_registry.import_holds
        WHERE namespace = v_namespace AND job = v_job AND name_key = p_name_key AND conflict = 'collision'
    LOOP
        h.fate := CASE
            WHEN h.decision = 'end' THEN 'end'
            WHEN h.owner = v_owner OR helper.goes_with(h, w) THEN 'keep'
            -- Holds that nobody has paid for or waited for can all stay. The first holder to ask gets the name.
            WHEN ARRAY[h.kind, w.kind] <@ '{former, vacated, promised}' AND w.decision IS NULL AND coalesce(h.rank, w.rank) IS NULL
                THEN 'keep'
            ELSE 'end'
        END;
        UPDATE name_registry.import_holds SET fate = h.fate WHERE namespace = v_namespace AND job = v_job AND id = h.id;
    END LOOP;
END $$;

-- Opens a contest for a name, unless all the rights on the name can exist together.
CREATE FUNCTION helper.open_contest(j name_registry.imports, p_name_key text, p_positions bigint[], p_owners text[], p_holds uuid[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_holds    name_registry.import_holds[] := '{}';
    v_position bigint;
    h          name_registry.import_holds;
BEGIN
    FOR h IN SELECT * FROM name_registry.import_holds WHERE namespace = j.namespace AND job = j.job AND id = ANY (p_holds) LOOP
        h.owner := helper.holder_in_target(j, h.source, h.id);
        v_holds := v_holds || h;
    END LOOP;

    IF cardinality(p_owners) > 1 OR EXISTS (
        SELECT FROM unnest(v_holds) AS one, unnest(v_holds) AS other
        WHERE CASE
            WHEN p_owners IS NOT NULL THEN one.owner IS DISTINCT FROM p_owners[1]
            ELSE NOT helper.goes_with(one, other)
        END
    ) THEN
        FOREACH v_position IN ARRAY coalesce(p_positions, '{}') LOOP
            UPDATE name_registry.import_rows SET name_conflict = 'collision', is_reported = true
            WHERE namespace = j.namespace AND job = j.job AND position = v_position;
        END LOOP;
        FOREACH h IN ARRAY v_holds LOOP
            UPDATE name_registry.import_holds SET conflict = 'collision', owner = h.owner
            WHERE namespace = j.namespace AND job = j.job AND id = h.id;
        END LOOP;
        PERFORM helper.pick_winner(j, p_name_key);
    END IF;
END $$;
