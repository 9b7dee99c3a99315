CREATE OR REPLACE FUNCTION name_registry.import_summary(p_namespace text, p_job text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_counts bigint[];
BEGIN
    SELECT * INTO j FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    IF NOT FOUND THEN
        RETURN name_registry.wrong_stage(j);
    END IF;

    SELECT ARRAY[
        count(*) FILTER (WHERE fate = 'replace'),
        count(*) FILTER (WHERE fate = 'skip'),
        count(*) FILTER (WHERE has_twin),
        count(*) FILTER (WHERE fault IS NOT NULL AND name_key IS NOT NULL),
        count(*) FILTER (WHERE id_conflict = 'clash'),
        count(*) FILTER (WHERE is_late)
    ] INTO v_counts
    FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND is_reported;

    RETURN name_registry.answer('applied', NULL, ARRAY[j.stage::text], ARRAY[j.total, j.done] || v_counts);
END $$;

CREATE OR REPLACE FUNCTION name_registry.import_rank(
    p_namespace text,
    p_job       text,
    p_positions bigint[],
    p_ranks     bigint[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j          name_registry.imports := name_registry.lock_job(p_namespace, p_job);
    v_position bigint;
    v_rank     bigint;
    v_name_key text;
BEGIN
    IF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN name_registry.wrong_stage(j);
    END IF;

    FOR v_position, v_rank IN SELECT * FROM unnest(p_positions, p_ranks) LOOP
        UPDATE name_registry.import_rows SET rank = v_rank
        WHERE namespace = p_namespace AND job = p_job AND position = v_position
        RETURNING name_key INTO v_name_key;
        PERFORM name_registry.pick_winner(p_namespace, p_job, v_name_key);
    END LOOP;
    RETURN name_registry.answer('applied');
END $$;

-- Gives a row whose id clashes another one. It still works when the clash came to light late.
CREATE OR REPLACE FUNCTION name_registry.give_other_id(
    j       name_registry.imports,
    r       name_registry.import_rows,
    p_owner text
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    IF r.id_conflict IS DISTINCT FROM 'clash' THEN
        RETURN name_registry.answer('impossible_decision');
    END IF;

    r.owner := p_owner;
    PERFORM FROM name_registry.import_rows
    WHERE namespace = j.namespace AND job = j.job AND owner = p_owner AND position <> r.position;
    IF FOUND OR name_registry.id_conflict(r) IS NOT NULL THEN
        RETURN name_registry.answer('owner_exists');
    END IF;

    UPDATE name_registry.import_rows SET owner = p_owner, id_conflict = NULL
    WHERE namespace = j.namespace AND job = j.job AND position = r.position;
    UPDATE name_registry.imports SET settled_through = 0 WHERE namespace = j.namespace AND job = j.job;
    RETURN name_registry.answer('applied');
END $$;

CREATE OR REPLACE FUNCTION name_registry.import_decide(
    p_namespace text,
    p_job       text,
    p_position  bigint,
    p_decision  text,
    p_wanted    name_registry.wanted,
    p_owner     text
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports := name_registry.lock_job(p_namespace, p_job);
    r name_registry.import_rows;
BEGIN
    SELECT * INTO r FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND position = p_position;

    IF p_decision = 'id' AND j.stage IN ('planned', 'applying') THEN
        RETURN name_registry.give_other_id(j, r, p_owner);
    ELSIF j.stage IS DISTINCT FROM 'planned' THEN
        RETURN name_registry.wrong_stage(j);
    ELSIF r.position IS NULL OR r.fate = 'skip'
        OR (p_decision = 'keep' AND (r.name_key IS NULL OR r.name_conflict = 'held'))
    THEN
        RETURN name_registry.answer('impossible_decision');
    END IF;

    IF p_decision = 'keep' THEN
        UPDATE name_registry.import_rows SET decision = NULL
        WHERE namespace = p_namespace AND job = p_job AND name_key = r.name_key
          AND name_conflict = 'collision' AND decision = 'keep';
    END IF;
    r.fate := name_registry.own_fate(r.owner, r.name_key, r.id_conflict, p_decision);
    UPDATE name_registry.import_rows
    SET decision = p_decision, fate = r.fate, is_reported = true,
        new_name = p_wanted.name, new_name_key = p_wanted.name_key, new_look_key = p_wanted.look_key
    WHERE namespace = p_namespace AND job = p_job AND position = p_position;

    PERFORM name_registry.pick_winner(p_namespace, p_job, r.name_key);
    RETURN name_registry.answer('applied');
END $$;
