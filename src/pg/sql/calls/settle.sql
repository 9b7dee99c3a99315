CREATE OR REPLACE FUNCTION name_registry.confirmed_change(p_namespace text, p_owner text, p_generation uuid)
RETURNS name_registry.changes LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.changes;
BEGIN
    SELECT * INTO v FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = p_owner AND generation = p_generation;
    RETURN v;
END $$;

-- The world has admitted the name, so nothing here may refuse it: no pause, block or cooldown.
CREATE OR REPLACE FUNCTION name_registry.confirm(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_owner      text,
    p_generation uuid
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v        name_registry.claims;
    v_change name_registry.changes;
BEGIN
    PERFORM name_registry.enter(p_namespace, p_rules.key_scheme);
    SELECT * INTO v FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM name_registry.lock_subject(p_namespace, v.actor, p_owner);

    -- Again, now that nobody else can settle it.
    SELECT * INTO v FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    IF FOUND THEN
        PERFORM name_registry.lock_name(p_namespace, name_registry.name_of(v));
        RETURN name_registry.take_name(
            p_rules, v.actor, name_registry.owner_row(p_namespace, v.owner), name_registry.name_of(v), p_generation
        );
    END IF;

    v_change := name_registry.confirmed_change(p_namespace, p_owner, p_generation);
    RETURN CASE
        WHEN v_change.version IS NULL THEN name_registry.answer('unknown_prepared_claim')
        WHEN v_change.new_name IS NULL THEN name_registry.answer('erased')
        ELSE name_registry.answer('replayed', p_changes => ARRAY[name_registry.as_change(v_change)])
    END;
END $$;

-- The world has revoked the generation, so the name is free.
CREATE OR REPLACE FUNCTION name_registry.withdraw(p_namespace text, p_generation uuid)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    RETURN name_registry.answer('applied');
END $$;

-- In a world's database: the first verdict on a generation stands for ever. Returns 'applied'
-- for that one, 'replayed' for the same again, and 'outvoted' for the opposite.
CREATE OR REPLACE FUNCTION name_registry.give_verdict(p_namespace text, p_generation uuid, p_admit boolean)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_admitted boolean;
BEGIN
    INSERT INTO name_registry.admissions VALUES (p_namespace, p_generation, p_admit) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        RETURN name_registry.answer('applied');
    END IF;

    SELECT admitted INTO STRICT v_admitted FROM name_registry.admissions
    WHERE namespace = p_namespace AND generation = p_generation;
    RETURN name_registry.answer(CASE WHEN v_admitted = p_admit THEN 'replayed' ELSE 'outvoted' END);
END $$;

CREATE OR REPLACE FUNCTION name_registry.overdue(p_namespace text, p_after uuid, p_limit integer)
RETURNS TABLE (generation uuid, owner text, name text, world text, due_at timestamptz) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    RETURN QUERY
    SELECT c.generation, c.owner, c.name, c.world, c.ends_at
    FROM name_registry.claims AS c
    WHERE c.namespace = p_namespace AND c.generation > p_after AND c.ends_at <= v_now
    ORDER BY c.generation
    LIMIT p_limit;
END $$;
