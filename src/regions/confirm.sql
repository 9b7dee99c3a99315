CREATE FUNCTION helper.confirmed_change(p_namespace text, p_owner text, p_generation uuid)
RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.changes;
BEGIN
    SELECT * INTO c FROM name_registry.changes WHERE namespace = p_namespace AND owner = p_owner AND generation = p_generation;
    RETURN CASE WHEN FOUND THEN helper.as_change(c) END;
END $$;

CREATE FUNCTION helper.prepared_claim(p_namespace text, p_owner text, p_generation uuid, p_destination text)
RETURNS name_registry.claims LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.claims;
BEGIN
    SELECT * INTO c FROM name_registry.claims
    WHERE namespace = p_namespace AND id = p_generation AND kind = 'prepared'
      AND owner = p_owner AND destination IS NOT DISTINCT FROM p_destination;
    RETURN c;
END $$;

-- The answer to a claim that was settled earlier.
CREATE FUNCTION helper.confirmed_before(p_namespace text, p_owner text, p_generation uuid) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_change helper.change := helper.confirmed_change(p_namespace, p_owner, p_generation);
BEGIN
    RETURN CASE
        WHEN v_change.version IS NULL THEN coalesce(helper.absence_refusal(p_namespace), helper.answer('unknown_prepared_claim'))
        WHEN coalesce(v_change.new_name, v_change.old_name) IS NULL THEN helper.answer('erased')
        ELSE helper.answer('replayed', p_change => v_change)
    END;
END $$;

-- The world has admitted the name or the owner, so nothing here may refuse it: no pause, block or cooldown.
CREATE FUNCTION routine.confirm(
    p_namespace   text,
    p_key_scheme  text,
    p_owner       text,
    p_generation  uuid,
    p_destination text,
    p_hold        helper.hold_rule,
    p_quota       integer,
    p_cooldown    interval,
    p_deadline    timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    c          record := helper.prepared_claim(p_namespace, p_owner, p_generation, p_destination);
    v_subject  helper.subject;
    v_peer     helper.owner;
    o          helper.owner;
BEGIN
    PERFORM helper.lock(
        p_namespace, p_key_scheme,
        helper.in_lock_order(helper.subject_locks(c.actor, p_owner) || helper.actor_lock(c.hold_account))
            || helper.name_locks(c.name_key, c.look_key),
        p_deadline
    );

    -- Read the claim again, now that nobody else can settle it.
    c := helper.prepared_claim(p_namespace, p_owner, p_generation, p_destination);
    IF c.id IS NULL THEN
        RETURN helper.confirmed_before(p_namespace, p_owner, p_generation);
    END IF;

    o := helper.owner_row(p_namespace, p_owner);
    v_subject := ROW(
        CASE WHEN c.reason IS NULL THEN 'player' ELSE 'staff' END, c.actor, p_owner, NULL, NULL, c.hold_account, c.reason, NULL
    );
    IF c.destination IS NULL THEN
        RETURN helper.answer('applied', p_change => helper.take_name(
            v_subject, o, helper.as_wanted(c.name, c.name_key, c.look_key),
            helper.rights_on_keys(p_namespace, 'name', c.name_key, NULL), p_hold, p_cooldown, p_generation
        ));
    END IF;
    v_peer.namespace := c.destination;
    v_peer.owner := c.destination_owner;
    RETURN helper.answer('applied', p_change => helper.move_out(v_subject, o, v_peer, p_hold, p_quota, p_generation));
END $$;
