-- What a job does to holds. Every hold that the job ends is in its report.

-- The staged blocks, sales and bars of the hold's own owner that will affect the hold's name after the merge, and did
-- not affect it before. They are returned as `rights_on` will find them.
CREATE FUNCTION helper.staged_rights(j name_registry.imports, h name_registry.import_holds, p_wanted helper.wanted, p_is_rekeyed boolean)
RETURNS helper.right[] LANGUAGE plpgsql AS $$
DECLARE
    v_tag    text := helper.tag_of(h.name_key);
    v_rights helper.right[];
    v_from   text;
    v_to     text;
    v_look   text;
    c        name_registry.import_holds;
    r        helper.right;
BEGIN
    FOR v_from, v_to, v_look IN
        VALUES (h.name_key, h.name_key, h.look_key)
        UNION ALL SELECT helper.without_tag(h.name_key), helper.without_tag(h.name_key), helper.without_tag(h.look_key) WHERE v_tag <> ''
        UNION ALL SELECT reading, reading || CASE WHEN h.pattern IS NULL THEN v_tag ELSE chr(1114111) END, NULL
        FROM unnest(h.readings) AS reading
    LOOP
        FOR c IN
            SELECT * FROM name_registry.import_holds WHERE namespace = h.namespace AND job = h.job AND name_key BETWEEN v_from AND v_to
            UNION ALL
            SELECT * FROM name_registry.import_holds WHERE namespace = h.namespace AND job = h.job AND look_key = v_look
        LOOP
            CONTINUE WHEN c.fate = 'end' OR (c.source = h.source AND (c.source_key = h.source_key OR NOT p_is_rekeyed));
            CONTINUE WHEN CASE c.kind
                WHEN 'blocked' THEN false
                WHEN 'barred' THEN (c.source = h.source AND c.source_owner = h.source_owner) IS NOT TRUE
                -- A sale of the same name is a rival in the contest instead.
                WHEN 'sold' THEN c.name_key = h.name_key OR helper.tag_of(c.name_key) <> v_tag
                ELSE true
            END;
            r := helper.name_as_right(h.namespace, c.kind, NULL, helper.as_wanted(c.name, c.name_key, c.look_key));
            CONTINUE WHEN helper.as_found(r, p_wanted) IS NULL;
            r.actor := c.account;
            r.owner := helper.holder_in_target(j, c.source, c.id);
            r.ends_at := c.ends_at;
            r.spares_bearers := c.spares_bearers;
            v_rights := v_rights || helper.as_found(r, p_wanted);
        END LOOP;
    END LOOP;
    RETURN v_rights;
END $$;

-- Ends each hold that nobody could redeem after the merge, whoever won its contest. Such a hold meets a block, a bar, a
-- prepared claim, the sale of a look-alike, or a look-alike that an owner in the target has.
CREATE FUNCTION helper.end_closed_holds(j name_registry.imports) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_rekeyed text[];
    v_wanted  helper.wanted;
    v_rights  helper.right[];
    v_own     helper.right;
    v_holder  helper.subject;
    v_owner   text;
    v_is_twin boolean;
    h         name_registry.import_holds;
BEGIN
    SELECT array_agg(namespace) INTO v_rekeyed FROM name_registry.namespaces
    WHERE namespace = ANY (j.sources) AND key_scheme <> (SELECT key_scheme FROM name_registry.namespaces WHERE namespace = j.namespace);

    -- Sales come first, because a sale that is ended here must not end any other hold.
    FOR h IN
        SELECT * FROM name_registry.import_holds WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND helper.is_hold(kind)
        ORDER BY kind <> 'sold'
    LOOP
        v_wanted := helper.as_wanted(h.name, h.name_key, h.look_key);
        v_wanted.readings := h.readings;
        v_wanted.pattern := h.pattern;
        v_rights := helper.staged_rights(j, h, v_wanted, (h.source = ANY (v_rekeyed)) IS TRUE) || ARRAY(
            SELECT r
            FROM unnest(CASE WHEN h.source <> j.namespace THEN helper.rights_on_keys(j.namespace, 'name', h.name_key, h.look_key) END) AS r
            WHERE kind = 'prepared' OR (kind = 'current' AND NOT is_same_name)
        );
        CONTINUE WHEN cardinality(v_rights) = 0;

        v_owner := helper.holder_in_target(j, h.source, h.id);
        v_own := helper.name_as_right(j.namespace, h.kind, v_owner, v_wanted);
        v_own.via := 'name';
        v_own.is_same_name := true;
        v_own.id := h.id;
        -- A hold on a name that an owner left is judged for that owner, even if its account could redeem it.
        v_holder := helper.as_subject('player', CASE WHEN NOT helper.is_left(h.kind) THEN h.account END, v_owner);
        v_holder.its_holds := ARRAY[h.id];
        CONTINUE WHEN (helper.judge(v_holder, v_wanted, v_rights || v_own)).outcome IS NULL;

        v_is_twin := EXISTS (SELECT FROM unnest(v_rights) WHERE kind = 'current');
        UPDATE name_registry.import_holds SET conflict = 'closed', fate = 'end', has_twin = v_is_twin, owner = v_owner
        WHERE namespace = j.namespace AND job = j.job AND id = h.id;
        PERFORM helper.pick_winner(j, h.name_key);
    END LOOP;
END $$;

-- If holds from two worlds are on look-alikes, both holds stay, but only the first holder to ask can redeem its hold.
CREATE FUNCTION helper.find_twin_holds(j name_registry.imports) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_owner text;
    h       record;
BEGIN
    FOR h IN
        SELECT unnest(array_agg(id)) AS id, unnest(array_agg(source)) AS source FROM name_registry.import_holds
        WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND helper.is_hold(kind)
        GROUP BY look_key HAVING min(name_key) <> max(name_key) AND min(source) <> max(source)
    LOOP
        v_owner := helper.holder_in_target(j, h.source, h.id);
        UPDATE name_registry.import_holds SET has_twin = true, owner = v_owner WHERE namespace = j.namespace AND job = j.job AND id = h.id;
    END LOOP;
END $$;

CREATE FUNCTION helper.report_holds(j name_registry.imports) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_position bigint := helper.last_row_position(j);
    v_id       uuid;
BEGIN
    FOR v_id IN
        SELECT id FROM name_registry.import_holds
        WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND position IS NULL AND (conflict IS NOT NULL OR has_twin)
        ORDER BY name_key, source, kind
    LOOP
        v_position := v_position + 1;
        UPDATE name_registry.import_holds SET position = v_position WHERE namespace = j.namespace AND job = j.job AND id = v_id;
    END LOOP;
END $$;

-- Adds a claim to the job's holds, or brings it up to date. If an owner has left, sold or proposed the name since the
-- plan was made, the hold gets that owner's rank and decision. So nobody can avoid the ranking in this way.
CREATE FUNCTION helper.stage_hold(j name_registry.imports, c name_registry.claims, p_name helper.wanted) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_is_late  boolean := j.stage <> 'staging';
    v_leaver   text := CASE WHEN c.kind IN ('sold', 'unsold') THEN c.left_by ELSE c.owner END;
    v_rank     bigint;
    v_decision name_registry.hold_fate;
BEGIN
    IF v_is_late AND v_leaver IS NOT NULL THEN
        SELECT CASE WHEN NOT helper.is_left(c.kind) THEN rank END,
               CASE WHEN decision = 'keep' THEN 'keep' WHEN decision IS NOT NULL THEN 'end' END
        INTO v_rank, v_decision FROM name_registry.import_rows
        WHERE namespace = j.namespace AND job = j.job AND name_key = p_name.name_key AND name_conflict = 'collision'
          AND (coalesce(peer_namespace, namespace) = c.namespace AND coalesce(peer_owner, owner) = v_leaver) IS TRUE;
        v_is_late := NOT FOUND;
    END IF;

    INSERT INTO name_registry.import_holds AS known (
        namespace, job, id, kind, ends_at, spares_bearers, is_late, rank, decision,
        source, source_key, source_owner, account, name, name_key, look_key, readings, pattern
    ) VALUES (
        j.namespace, j.job, c.id, c.kind, c.ends_at, c.spares_bearers, v_is_late, v_rank, v_decision,
        c.namespace, c.name_key, c.owner, c.actor, c.name, p_name.name_key, p_name.look_key, p_name.readings, p_name.pattern
    )
    ON CONFLICT (id, job, namespace) DO UPDATE
    SET ends_at = excluded.ends_at, source_key = excluded.source_key, source_owner = excluded.source_owner, name = excluded.name,
        name_key = excluded.name_key, look_key = excluded.look_key, readings = excluded.readings, pattern = excluded.pattern
    WHERE known.source = excluded.source;
END $$;

-- If something has replaced a contested hold since the plan was made, it gets that hold's rank and decision. It can be
-- a renewed hold, or the source's owner that redeemed the hold.
CREATE FUNCTION helper.pass_on_gone_holds(j name_registry.imports) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_decision text;
    h          name_registry.import_holds;
BEGIN
    FOR h IN
        SELECT * FROM name_registry.import_holds
        WHERE namespace = j.namespace AND job = j.job AND position > 0 AND has_gone AND conflict = 'collision' AND NOT is_late
        ORDER BY fate, decision, rank DESC NULLS LAST
    LOOP
        v_decision := CASE WHEN h.decision = 'keep' THEN 'keep' END;
        UPDATE name_registry.import_rows SET rank = coalesce(h.rank, 0), decision = v_decision, is_late = false
        WHERE namespace = j.namespace AND job = j.job AND is_reported
          AND (is_late AND peer_namespace = h.source AND name_key = h.name_key) IS TRUE;
        UPDATE name_registry.import_holds SET rank = h.rank, decision = h.decision, is_late = false
        WHERE namespace = j.namespace AND job = j.job AND name_key = h.name_key AND (is_late AND source = h.source) IS TRUE;
    END LOOP;
    DELETE FROM name_registry.import_holds WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND has_gone;
END $$;

-- The job's last work, which waits until the job can no longer be undone. It links the target's holds to the owners
-- that have come back. Then it deletes the holds that the plan has ended, and any hold on a name that an owner now has.
CREATE FUNCTION helper.settle_holds(j name_registry.imports, p_deadline timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    v_now       timestamptz := clock_timestamp();
    v_owner     text;
    c           name_registry.claims;
    h           record;
BEGIN
    -- Nothing here locks a name.
    PERFORM helper.exclude_writers(v_namespace, p_deadline);
    FOR c IN
        SELECT * FROM name_registry.claims AS hold
        WHERE namespace = v_namespace AND name_key > '' AND j.sources <> '{}' AND helper.is_hold(kind) AND kind <> 'promised'
          AND copied_by IS DISTINCT FROM j.job AND NOT is_for_actor_alone AND ends_at > v_now
          AND (SELECT state = 'moved' FROM name_registry.owners WHERE namespace = v_namespace AND owner = hold.owner) IS NOT FALSE
    LOOP
        v_owner := helper.holder_in_target(j, v_namespace, c.id);
        CONTINUE WHEN v_owner IS NULL;
        PERFORM helper.link_holds(v_namespace, v_owner, ARRAY[c.id]);
    END LOOP;

    FOR h IN
        SELECT id, name_key FROM name_registry.import_holds WHERE namespace = v_namespace AND job = j.job AND position > 0 AND fate = 'end'
    LOOP
        DELETE FROM name_registry.claims WHERE namespace = v_namespace AND id = h.id AND kind <> 'reserved';
    END LOOP;

    FOR c IN
        SELECT * FROM name_registry.claims AS hold
        WHERE namespace = v_namespace AND name_key > '' AND helper.is_hold(kind) AND ends_at > v_now
          AND (SELECT true FROM name_registry.owners WHERE namespace = v_namespace AND name_key = hold.name_key AND state = 'current')
    LOOP
        IF c.owner = helper.bearer(v_namespace, c.name_key) THEN
            -- These two kinds can be for another spelling of the owner's own name, so they stay.
            CONTINUE WHEN c.kind IN ('proposed', 'granted');
        ELSE
            PERFORM helper.stage_hold(j, c, helper.as_wanted(c.name, c.name_key, c.look_key));
            UPDATE name_registry.import_holds SET conflict = 'collision', fate = 'end', is_late = true, owner = c.owner
            WHERE namespace = v_namespace AND job = j.job AND id = c.id;
        END IF;
        DELETE FROM name_registry.claims WHERE namespace = v_namespace AND id = c.id AND kind <> 'reserved';
    END LOOP;

    PERFORM helper.report_holds(j);
    DELETE FROM name_registry.import_holds
    WHERE namespace = v_namespace AND job = j.job AND name_key > '' AND conflict IS NULL AND NOT has_twin;
END $$;
