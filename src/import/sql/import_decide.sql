-- Gives a row whose id clashes another one. It still works when the clash came to light late.
CREATE OR REPLACE FUNCTION helper.give_other_id(
    j       name_registry.imports,
    r       name_registry.import_rows,
    p_owner text
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_old_id  text := r.owner;
    v_origins text[];
BEGIN
    IF r.id_conflict IS DISTINCT FROM 'clash' THEN
        RETURN helper.answer('impossible_decision');
    END IF;

    r.owner := p_owner;
    PERFORM FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND owner = p_owner AND position <> r.position;
    IF FOUND OR helper.id_conflict(r) IS NOT NULL THEN
        RETURN helper.answer('owner_exists');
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
    RETURN helper.answer('applied');
END $$;

CREATE OR REPLACE FUNCTION name_registry.import_decide(
    p_namespace text,
    p_job       text,
    p_position  bigint,
    p_decision  text,
    p_wanted    name_registry.wanted,
    p_owner     text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
    r name_registry.import_rows;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    SELECT * INTO r FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND position = p_position;

    IF p_decision = 'id' AND j.stage IN ('planned', 'applying') THEN
        RETURN helper.give_other_id(j, r, p_owner);
    ELSIF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN helper.wrong_stage(j);
    ELSIF r.position IS NULL OR r.fate = 'skip'
        OR (p_decision = 'keep' AND (r.name_key IS NULL OR r.name_conflict = 'held'))
    THEN
        RETURN helper.answer('impossible_decision');
    END IF;

    IF p_decision = 'keep' THEN
        UPDATE name_registry.import_rows SET decision = NULL
        WHERE namespace = p_namespace AND job = p_job AND name_key = r.name_key
          AND name_conflict = 'collision' AND decision = 'keep';
    END IF;
    r.fate := helper.own_fate(r.owner, r.name_key, r.id_conflict, p_decision);
    UPDATE name_registry.import_rows
    SET decision = p_decision, fate = r.fate, is_reported = true,
        new_name = p_wanted.name, new_name_key = p_wanted.name_key, new_look_key = p_wanted.look_key
    WHERE namespace = p_namespace AND job = p_job AND position = p_position;

    PERFORM helper.pick_winner(p_namespace, p_job, r.name_key);
    RETURN helper.answer('applied');
END $$;
