-- The first answer to a request that prepared a claim, or 'revoked' if the claim was withdrawn since.
CREATE OR REPLACE FUNCTION helper.prepared_before(p_namespace text, p_actor text, p_request name_registry.request)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    r      name_registry.requests;
    v_name text;
BEGIN
    r := helper.record_of(p_namespace, p_actor, p_request);
    IF r.ends_at IS NULL THEN
        -- Its lifetime was over, and the sweeper has just been.
        RETURN helper.answer('erased');
    END IF;

    SELECT name INTO v_name FROM name_registry.claims WHERE namespace = p_namespace AND generation = r.generation;
    IF NOT FOUND THEN
        v_name := (helper.confirmed_change(p_namespace, r.owner, r.generation)).new_name;
    END IF;

    IF v_name IS NULL THEN
        PERFORM helper.await_standby_now();
        RETURN helper.answer('revoked');
    END IF;
    RETURN helper.answer('replayed', r.moment, ARRAY[r.owner, v_name], p_id => r.generation);
END $$;

-- Turns a reservation into a claim that no clock ends. Returns its owner, name and generation.
CREATE OR REPLACE FUNCTION name_registry.prepare(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_request    name_registry.request,
    p_token_hash bytea,
    p_world      text,
    p_grace      interval,
    p_account    text DEFAULT NULL,
    p_screening  name_registry.screening DEFAULT NULL,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v       record;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome = 'replayed' THEN
        RETURN helper.prepared_before(p_namespace, p_subject.actor, p_request);
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := helper.redeem(
        p_namespace, p_rules, p_subject, helper.owner_row(p_namespace, p_subject.owner), p_token_hash, p_screening
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    -- Random, because a counter could repeat after a failover.
    v_reply := helper.answer(
        'applied', clock_timestamp() + p_grace, ARRAY[p_subject.owner, (v.wanted).name],
        p_id => gen_random_uuid()
    );
    UPDATE name_registry.claims
    SET kind = 'prepared', owner = p_subject.owner, token_hashes = NULL,
        generation = v_reply.id, world = p_world, ends_at = v_reply.moment,
        -- For `confirm`, which holds the old name.
        placed_by = nullif(helper.account(p_account, p_subject), '')
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved';
    IF NOT FOUND THEN
        -- The deadline passed after the check, and the sweeper was quicker.
        RETURN helper.answer('expired');
    END IF;

    -- Others' reservations for the owner have lapsed, and must not come back if the clock is set back.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_subject.owner AND (kind = 'reserved' AND new_kind IS NULL) IS TRUE;
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
