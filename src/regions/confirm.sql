CREATE FUNCTION helper.confirmed_change(p_namespace text, p_owner text, p_generation uuid)
RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.changes;
BEGIN
    SELECT * INTO c FROM name_registry.changes WHERE namespace = p_namespace AND owner = p_owner AND generation = p_generation;
    RETURN CASE WHEN FOUND THEN helper.as_change(c) END;
END $$;

-- The world has admitted the name, so nothing here may refuse it: no pause, block or cooldown.
CREATE FUNCTION routine.confirm(
    p_namespace  text,
    p_key_scheme text,
    p_owner      text,
    p_generation uuid,
    p_hold       helper.hold_rule,
    p_cooldown   interval,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_change   helper.change;
    c          record;
BEGIN
    SELECT actor, name, name_key, look_key, hold_account, reason INTO c FROM name_registry.claims
    WHERE namespace = p_namespace AND id = p_generation AND kind = 'prepared' AND owner = p_owner;
    PERFORM helper.lock(
        p_namespace, p_key_scheme, helper.subject_locks(c.actor, p_owner) || helper.name_locks(c.name_key, c.look_key), p_deadline
    );

    -- Again, now that nobody else can settle it.
    SELECT actor, name, name_key, look_key, hold_account, reason INTO c FROM name_registry.claims
    WHERE namespace = p_namespace AND id = p_generation AND kind = 'prepared' AND owner = p_owner;
    IF FOUND THEN
        RETURN helper.answer('applied', p_change => helper.take_name(
            ROW('player', c.actor, p_owner, NULL, NULL, c.hold_account, c.reason, NULL), helper.owner_row(p_namespace, p_owner),
            helper.as_wanted(c.name, c.name_key, c.look_key), helper.rights_on_keys(p_namespace, 'name', c.name_key, NULL),
            p_hold, p_cooldown, p_generation
        ));
    END IF;

    v_change := helper.confirmed_change(p_namespace, p_owner, p_generation);
    RETURN CASE
        WHEN v_change.version IS NULL THEN helper.answer('unknown_prepared_claim')
        WHEN v_change.new_name IS NULL THEN helper.answer('erased')
        ELSE helper.answer('replayed', p_change => v_change)
    END;
END $$;
