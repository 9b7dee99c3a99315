-- An owner that changed after the plan was made has been staged again, as a late row. This copies the late row's values
-- to the planned row, which keeps its id. If the name still has the same key, the planned row also keeps its rank and
-- the host's decision.
CREATE FUNCTION helper.absorb_late_rows(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_late name_registry.import_rows;
    v_kept name_registry.import_rows;
    r      name_registry.import_rows;
BEGIN
    FOR v_late IN
        SELECT * FROM name_registry.import_rows
        WHERE namespace = j.namespace AND job = j.job AND position > j.last_position AND is_reported AND is_late
    LOOP
        SELECT * INTO r FROM name_registry.import_rows
        WHERE namespace = j.namespace AND job = j.job AND position < v_late.position
          AND peer_namespace = v_late.peer_namespace AND peer_owner = v_late.peer_owner;
        CONTINUE WHEN NOT FOUND;

        v_kept := CASE WHEN r.name_key = v_late.name_key THEN r ELSE v_late END;
        -- An owner that was released when the plan was reviewed, and has been restored since, is a new rival.
        v_kept.is_late := v_kept.is_late OR (r.origin = 'released' AND v_late.origin = 'current');

        UPDATE name_registry.import_rows
        SET name = v_late.name, name_key = v_late.name_key, look_key = v_late.look_key, origin = v_late.origin,
            version = v_late.version, renamed_at = v_late.renamed_at, needs_name = v_late.needs_name,
            fault = v_late.fault, fault_message = v_late.fault_message,
            rank = v_kept.rank, is_late = v_kept.is_late, decision = v_kept.decision,
            new_name = v_kept.new_name, new_name_key = v_kept.new_name_key, new_look_key = v_kept.new_look_key,
            is_reported = r.is_reported OR v_kept.is_late OR v_late.fault IS NOT NULL
        WHERE namespace = j.namespace AND job = j.job AND position = r.position;
        DELETE FROM name_registry.import_rows WHERE namespace = j.namespace AND job = j.job AND position = v_late.position;
    END LOOP;
END $$;

CREATE FUNCTION helper.find_id_conflicts(j name_registry.imports)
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

    -- When a table is imported again, the rows that already agree with the registry need no work and no report.
    DELETE FROM name_registry.import_rows AS i USING name_registry.owners AS o
    WHERE i.namespace = j.namespace AND i.job = j.job AND i.origin = 'row' AND i.id_conflict IS NULL
      AND o.namespace = j.namespace AND o.namespace = i.namespace AND o.owner = i.owner
      AND o.state = 'current' AND o.name = i.name;

    FOR r IN
        SELECT i.* FROM name_registry.import_rows AS i
        JOIN name_registry.owners AS o ON o.namespace = i.namespace AND o.owner = i.owner
        WHERE i.namespace = j.namespace AND i.job = j.job AND i.origin <> 'incumbent' AND i.id_conflict IS NULL
    LOOP
        v_conflict := helper.id_conflict(r);
        UPDATE name_registry.import_rows SET id_conflict = v_conflict, is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = r.position AND v_conflict IS NOT NULL;
    END LOOP;

    UPDATE name_registry.import_rows SET fate = helper.own_fate(owner, name_key, id_conflict, decision)
    WHERE namespace = j.namespace AND job = j.job AND is_reported;
END $$;

-- Stages the incumbents, which are the target's owners whose names the job wants, so that the host can rank them too.
-- Once the job has begun, the host cannot rank them, and they keep their names.
CREATE FUNCTION helper.stage_incumbents(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c_highest  CONSTANT bigint := 9223372036854775807;
    v_position bigint := helper.last_row_position(j);
    v_decision text := CASE WHEN j.has_begun THEN 'keep' END;
    o          name_registry.owners;
BEGIN
    -- An incumbent that has left its name since it was staged is no longer a rival.
    UPDATE name_registry.import_rows AS i SET fate = 'skip', is_late = true
    WHERE namespace = j.namespace AND job = j.job AND is_reported AND origin = 'incumbent'
      AND name_key IS DISTINCT FROM (SELECT name_key FROM name_registry.owners AS t WHERE t.namespace = j.namespace AND t.owner = i.owner);

    FOR o IN
        SELECT t.* FROM name_registry.owners AS t
        JOIN (
            SELECT name_key FROM (
                SELECT name_key, origin = 'incumbent' FROM name_registry.import_rows
                WHERE namespace = j.namespace AND job = j.job AND fate <> 'skip' AND origin <> 'released'
                UNION ALL
                SELECT name_key, false FROM name_registry.import_holds
                WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND source <> namespace AND helper.is_hold(kind)
            ) AS staged (name_key, is_incumbent)
            GROUP BY name_key HAVING NOT bool_or(is_incumbent)
        ) AS wanted USING (name_key)
        WHERE t.namespace = j.namespace AND t.state = 'current'
        ORDER BY t.name_key
    LOOP
        v_position := v_position + 1;
        INSERT INTO name_registry.import_rows (
            namespace, job, position, origin, rank, decision, fate, is_reported,
            owner, version, name, name_key, look_key
        ) VALUES (
            j.namespace, j.job, v_position, 'incumbent', c_highest, v_decision, 'keep', true,
            o.owner, o.version, o.name, o.name_key, o.look_key
        );
    END LOOP;
END $$;

CREATE FUNCTION helper.find_name_conflicts(j name_registry.imports)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_now      timestamptz := clock_timestamp();
    v_position bigint;
    v_wanted   helper.wanted;
    r          name_registry.import_rows;
    v          record;
BEGIN
    FOR r IN
        SELECT i.* FROM name_registry.import_rows AS i
        JOIN name_registry.claims AS c ON c.namespace = i.namespace AND c.name_key = i.name_key
        WHERE i.namespace = j.namespace AND i.job = j.job AND i.fate <> 'skip' AND i.origin IN ('row', 'current')
          AND c.kind IN ('blocked', 'prepared')
        UNION ALL
        SELECT i.* FROM name_registry.import_rows AS i
        JOIN name_registry.claims AS c ON c.namespace = i.namespace AND c.name_key = helper.without_tag(i.name_key)
        WHERE i.namespace = j.namespace AND i.job = j.job AND i.fate <> 'skip' AND i.origin IN ('row', 'current')
          AND c.kind = 'blocked' AND strpos(i.name_key, '#') > 0
    LOOP
        v_wanted := helper.as_wanted(r.name, r.name_key, r.look_key);
        CONTINUE WHEN (helper.judge(helper.as_subject('import', NULL, r.owner), v_wanted, ARRAY(
            SELECT x FROM unnest(helper.rights_on(j.namespace, v_wanted)) AS x
            WHERE kind IN ('blocked', 'prepared') AND copied_by IS DISTINCT FROM j.job
        ))).outcome IS NULL;
        UPDATE name_registry.import_rows SET name_conflict = 'held', fate = 'replace', is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = r.position;
    END LOOP;

    FOR v IN
        SELECT name_key, array_agg(position) FILTER (WHERE id IS NULL) AS positions, array_agg(owner) FILTER (WHERE id IS NULL) AS owners,
               array_agg(id) FILTER (WHERE id IS NOT NULL) AS holds
        FROM (
            SELECT name_key, position, owner, NULL::uuid AS id FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job
              AND fate <> 'skip' AND origin <> 'released' AND name_key IS NOT NULL AND name_conflict IS NULL
            UNION ALL
            SELECT name_key, NULL, NULL, id FROM name_registry.import_holds
            WHERE namespace = j.namespace AND job = j.job AND name_key > '' AND helper.is_hold(kind)
        ) AS rights
        GROUP BY name_key HAVING count(*) > 1
    LOOP
        PERFORM helper.open_contest(j, v.name_key, v.positions, v.owners, v.holds);
    END LOOP;

    DELETE FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND is_reported AND origin = 'incumbent' AND name_conflict IS NULL AND NOT is_late;

    FOR v_position IN
        SELECT unnest(array_agg(position)) FROM (
            SELECT position, name_key, look_key FROM name_registry.import_rows
            WHERE namespace = j.namespace AND job = j.job
              AND fate <> 'skip' AND origin <> 'released' AND look_key IS NOT NULL
            UNION ALL
            SELECT NULL, name_key, look_key FROM name_registry.owners
            WHERE namespace = j.namespace AND state = 'current'
            UNION ALL
            SELECT NULL, name_key, look_key FROM name_registry.claims
            WHERE namespace = j.namespace AND name_key > ''
              AND kind NOT IN ('reserved', 'barred') AND look_key IS NOT NULL AND helper.is_live(kind, ends_at, v_now)
        ) AS everyone
        GROUP BY look_key HAVING min(name_key) <> max(name_key)
    LOOP
        UPDATE name_registry.import_rows SET has_twin = true, is_reported = true
        WHERE namespace = j.namespace AND job = j.job AND position = v_position;
    END LOOP;
END $$;

-- Works out the whole plan from the staged rows. If it is run again, it keeps the host's ranks and decisions. It
-- changes no claim.
CREATE FUNCTION routine.import_analyse(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_stop     helper.stop := helper.stage_stop(j.stage, '{staging, planned}');
BEGIN
    PERFORM helper.delete_orphan_rows(p_namespace);
    IF v_stop.snag IS NOT NULL THEN
        RETURN v_stop;
    END IF;

    UPDATE name_registry.import_rows SET id_conflict = NULL, name_conflict = NULL, has_twin = false
    WHERE namespace = p_namespace AND job = p_job AND is_reported;
    PERFORM helper.absorb_late_rows(j);
    PERFORM helper.pass_on_gone_holds(j);
    UPDATE name_registry.import_holds SET conflict = NULL, has_twin = false, fate = 'keep'
    WHERE namespace = p_namespace AND job = p_job AND position > 0;

    PERFORM helper.find_id_conflicts(j);
    PERFORM helper.stage_incumbents(j);
    PERFORM helper.find_name_conflicts(j);
    IF j.sources <> '{}' THEN
        PERFORM helper.end_closed_holds(j);
        PERFORM helper.find_twin_holds(j);
    END IF;
    PERFORM helper.report_holds(j);

    j.last_position := helper.last_row_position(j);
    SELECT count(*) INTO j.total FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND fate <> 'skip' AND origin <> 'incumbent';

    UPDATE name_registry.imports SET stage = 'planned', total = j.total, last_position = j.last_position
    WHERE namespace = p_namespace AND job = p_job;
    RETURN NULL;
END $$;
