CREATE FUNCTION helper.row_at(j name_registry.imports, p_position bigint) RETURNS name_registry.import_rows LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.import_rows;
BEGIN
    SELECT * INTO r FROM name_registry.import_rows WHERE namespace = j.namespace AND job = j.job AND position = p_position;
    RETURN r;
END $$;

-- Gives another id to a row whose id clashes. This also works if the clash is found while the job is being applied.
CREATE FUNCTION routine.import_give_id(p_namespace text, p_job text, p_position bigint, p_owner text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    r          record := helper.row_at(j, p_position);
    v_stop     helper.stop := coalesce(
        helper.stage_stop(j.stage, '{planned, applying}'),
        CASE WHEN r.id_conflict IS DISTINCT FROM 'clash' THEN helper.stopped('impossible_decision') END
    );
    v_old_id   text := r.owner;
    v_origins  text[];
BEGIN
    IF v_stop.snag IS NOT NULL THEN
        RETURN v_stop;
    END IF;

    r.owner := p_owner;
    PERFORM FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND owner = p_owner AND position <> r.position;
    IF FOUND OR helper.id_conflict(r) IS NOT NULL THEN
        RETURN helper.refused(helper.answer('owner_exists'));
    END IF;

    UPDATE name_registry.import_rows SET owner = p_owner, id_conflict = NULL
    WHERE namespace = j.namespace AND job = j.job AND position = r.position;
    IF j.has_begun THEN
        v_origins := helper.with_predecessors(ARRAY[r.peer_namespace]);
        UPDATE name_registry.requests SET owner = p_owner
        WHERE namespace = j.namespace AND ends_at > '-infinity' AND owner = v_old_id
          AND (carried).namespace = ANY (v_origins);
    END IF;
    UPDATE name_registry.imports SET settled_through = 0 WHERE namespace = j.namespace AND job = j.job;
    RETURN NULL;
END $$;

-- When the host lets one rival keep a name, that cancels any earlier decision to let another rival keep it.
CREATE FUNCTION helper.undecide_rivals(j name_registry.imports, p_name_key text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_registry.import_rows SET decision = NULL
    WHERE namespace = j.namespace AND job = j.job AND name_key = p_name_key AND name_conflict = 'collision' AND decision = 'keep';
    UPDATE name_registry.import_holds SET decision = NULL
    WHERE namespace = j.namespace AND job = j.job AND name_key = p_name_key AND decision = 'keep';
END $$;

CREATE FUNCTION helper.decide_hold(j name_registry.imports, p_position bigint, p_decision text) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    v_name_key text;
    v_decision name_registry.hold_fate;
BEGIN
    SELECT name_key INTO v_name_key FROM name_registry.import_holds
    WHERE namespace = j.namespace AND job = j.job AND position = p_position AND conflict = 'collision';
    IF NOT FOUND OR p_decision NOT IN ('keep', 'end') THEN
        RETURN helper.stopped('impossible_decision');
    ELSIF p_decision = 'keep' THEN
        PERFORM helper.undecide_rivals(j, v_name_key);
    END IF;
    v_decision := p_decision;
    UPDATE name_registry.import_holds SET decision = v_decision WHERE namespace = j.namespace AND job = j.job AND position = p_position;
    PERFORM helper.pick_winner(j, v_name_key);
    RETURN NULL;
END $$;

CREATE FUNCTION routine.import_decide(
    p_namespace text,
    p_job       text,
    p_position  bigint,
    p_decision  text,
    p_wanted    helper.wanted,
    p_deadline  timestamptz
) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    r          record := helper.row_at(j, p_position);
BEGIN
    IF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN helper.stage_stop(j.stage, '{planned}');
    ELSIF r.position IS NULL THEN
        RETURN helper.decide_hold(j, p_position, p_decision);
    ELSIF r.fate = 'skip' OR p_decision = 'end' OR (p_decision = 'keep' AND (r.name_key IS NULL OR r.name_conflict = 'held')) THEN
        RETURN helper.stopped('impossible_decision');
    END IF;

    IF p_decision = 'keep' THEN
        PERFORM helper.undecide_rivals(j, r.name_key);
    END IF;
    r.fate := helper.own_fate(r.owner, r.name_key, r.id_conflict, p_decision);
    UPDATE name_registry.import_rows
    SET decision = p_decision, fate = r.fate, is_reported = true,
        new_name = p_wanted.name, new_name_key = p_wanted.name_key, new_look_key = p_wanted.look_key
    WHERE namespace = p_namespace AND job = p_job AND position = p_position;

    PERFORM helper.pick_winner(j, r.name_key);
    RETURN NULL;
END $$;

CREATE FUNCTION routine.import_rank(p_namespace text, p_job text, p_positions bigint[], p_ranks bigint[], p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_position bigint;
    v_rank     bigint;
    v_name_key text;
BEGIN
    IF j.stage = 'planned' THEN
        FOR v_position, v_rank IN SELECT * FROM unnest(p_positions, p_ranks) LOOP
            UPDATE name_registry.import_rows SET rank = v_rank
            WHERE namespace = p_namespace AND job = p_job AND position = v_position
            RETURNING name_key INTO v_name_key;
            IF NOT FOUND THEN
                UPDATE name_registry.import_holds SET rank = v_rank
                WHERE namespace = p_namespace AND job = p_job AND position = v_position
                RETURNING name_key INTO v_name_key;
            END IF;
            PERFORM helper.pick_winner(j, v_name_key);
        END LOOP;
    END IF;
    RETURN helper.stage_stop(j.stage, '{planned}');
END $$;
