-- Turns a reservation into a claim that no clock ends. Returns its owner, name and generation.
CREATE OR REPLACE FUNCTION name_registry.prepare(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_request    name_registry.request,
    p_token_hash bytea,
    p_world      text,
    p_grace      interval
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := name_registry.begin_write(p_namespace, p_rules, p_subject, p_request);
    v_owner text := v_reply.texts[1];
    v_name  text;
    v       record;
BEGIN
    IF v_reply.outcome = 'replayed' THEN
        SELECT name INTO v_name FROM name_registry.claims
        WHERE namespace = p_namespace AND generation = v_reply.id;
        IF NOT FOUND THEN
            v_name := (name_registry.confirmed_change(p_namespace, v_owner, v_reply.id)).new_name;
        END IF;
        v_reply.texts := ARRAY[v_owner, v_name];
        RETURN CASE WHEN v_name IS NULL THEN name_registry.answer('revoked') ELSE v_reply END;
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := name_registry.redeem(
        p_namespace, p_rules, p_subject, name_registry.owner_row(p_namespace, p_subject.owner), p_token_hash
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    -- Random, because a counter could repeat after a failover.
    v_reply := name_registry.answer(
        'applied', clock_timestamp() + p_grace, ARRAY[p_subject.owner, (v.wanted).name],
        p_id => gen_random_uuid()
    );
    UPDATE name_registry.claims
    SET kind = 'prepared', owner = p_subject.owner, token_hashes = NULL,
        generation = v_reply.id, world = p_world, ends_at = v_reply.moment
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved';
    IF NOT FOUND THEN
        -- The deadline passed after the check, and the sweeper was quicker.
        RETURN name_registry.answer('expired');
    END IF;
    RETURN name_registry.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
