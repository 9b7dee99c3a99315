CREATE OR REPLACE FUNCTION helper.confirmed_change(p_namespace text, p_owner text, p_generation uuid)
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
    p_generation uuid,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v        name_registry.claims;
    v_change name_registry.changes;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM helper.enter(p_namespace, p_rules.key_scheme);
    SELECT * INTO v FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    PERFORM helper.lock_subject(p_namespace, v.actor, p_owner);

    -- Again, now that nobody else can settle it.
    SELECT * INTO v FROM name_registry.claims WHERE namespace = p_namespace AND generation = p_generation;
    IF FOUND THEN
        PERFORM helper.lock_name(p_namespace, helper.name_of(v));
        RETURN helper.take_name(
            p_rules, v.actor, coalesce(v.placed_by, ''),
            helper.owner_row(p_namespace, v.owner), helper.name_of(v), p_generation
        );
    END IF;

    v_change := helper.confirmed_change(p_namespace, p_owner, p_generation);
    RETURN CASE
        WHEN v_change.version IS NULL THEN helper.answer('unknown_prepared_claim')
        WHEN v_change.new_name IS NULL THEN helper.answer('erased')
        ELSE helper.answer('replayed', p_changes => ARRAY[helper.as_change(v_change)])
    END;
END $$;
