CREATE OR REPLACE FUNCTION name_registry.reserve(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_wanted     name_registry.wanted,
    p_token_hash bytea,
    p_lifetime   interval,
    p_words      text DEFAULT NULL,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply    name_registry.reply;
    v_now      timestamptz;
    v_old      name_registry.claims;
    v_hashes   bytea[] := ARRAY[p_token_hash];
    v_ends_at  timestamptz;
    v_is_drawn boolean := helper.needs_tag(p_wanted.form);
BEGIN
    p_wanted := helper.judge_retired(p_namespace, p_subject, p_wanted);
    IF p_wanted.form = 'invalid' THEN
        RETURN helper.answer('invalid');
    END IF;

    v_reply := coalesce(
        helper.early_refusal(p_namespace, p_rules, p_subject, p_wanted, NULL),
        helper.begin_write(p_namespace, p_rules, p_subject, NULL, p_wait)
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_now := helper.lock_name(p_namespace, p_wanted);
    p_wanted := helper.tagged(p_namespace, p_subject, p_wanted);
    v_reply := helper.reserving_refusal(p_namespace, p_rules, p_subject, p_wanted, v_now);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    -- Only now that the new name is won does the actor give up its old reservation.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved'
    RETURNING * INTO v_old;

    v_ends_at := v_now + p_lifetime;
    -- Asking again, in any spelling and for any owner, buys no more time.
    IF v_old.ends_at > v_now AND (v_old.name_key = p_wanted.name_key OR v_old.look_key = p_wanted.look_key) THEN
        v_ends_at := v_old.ends_at;
        -- After a double click or a lost reply, the latest tokens all work.
        IF (v_old.name, v_old.owner, v_old.new_kind) IS NOT DISTINCT FROM (p_wanted.name, p_subject.owner, p_subject.new_kind) THEN
            v_hashes := v_hashes || v_old.token_hashes[1:3];
        END IF;
    END IF;

    INSERT INTO name_registry.claims (
        namespace, kind, name, name_key, look_key,
        actor, owner, new_kind, token_hashes, ends_at, world
    ) VALUES (
        p_namespace, 'reserved', p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_subject.actor, p_subject.owner, p_subject.new_kind, v_hashes, v_ends_at, p_words
    );
    RETURN helper.answer('applied', v_ends_at, CASE WHEN v_is_drawn THEN ARRAY[p_wanted.name] END);
END $$;
