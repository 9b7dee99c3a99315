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
    v_reply      name_registry.reply;
    v_now        timestamptz;
    v_drawn      text[];
    v_has_claims boolean;
    v_old        name_registry.claims;
    v_old_hashes bytea[];
    v_ends_at    timestamptz;
BEGIN
    IF p_wanted.form = 'retired' THEN
        p_wanted := helper.judge_retired(p_namespace, p_subject, p_wanted);
        IF p_wanted.form = 'invalid' THEN
            RETURN helper.answer('invalid');
        END IF;
    END IF;

    v_reply := helper.early_obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted);
    IF v_reply.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, NULL) THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, NULL, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_now := helper.lock_name(p_namespace, p_wanted);
    IF helper.needs_tag(p_wanted.form) THEN
        p_wanted := helper.tagged(p_namespace, p_subject, p_wanted);
        v_drawn := ARRAY[p_wanted.name];
    END IF;
    v_has_claims := helper.has_claims(p_namespace, p_subject.owner);
    v_reply := helper.reserving_refusal(p_namespace, p_rules, p_subject, p_wanted, v_now, v_has_claims);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    -- Only now that the new name is won does the actor give up its old reservation.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved'
    RETURNING * INTO v_old;

    v_ends_at := v_now + p_lifetime;
    IF FOUND THEN
        -- Asking again, in any spelling and for any owner, buys no more time.
        IF v_old.ends_at > v_now AND (v_old.name_key = p_wanted.name_key OR v_old.look_key = p_wanted.look_key) THEN
            v_ends_at := v_old.ends_at;
            -- After a double click or a lost reply, the latest tokens all work.
            IF (v_old.name, v_old.owner, v_old.new_kind) IS NOT DISTINCT FROM (p_wanted.name, p_subject.owner, p_subject.new_kind) THEN
                v_old_hashes := v_old.token_hashes[1:3];
            END IF;
        END IF;
    END IF;

    INSERT INTO name_registry.claims (
        namespace, kind, name, name_key, look_key,
        actor, owner, new_kind, token_hashes, ends_at, world
    ) VALUES (
        p_namespace, 'reserved', p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_subject.actor, p_subject.owner, p_subject.new_kind, p_token_hash || v_old_hashes, v_ends_at, p_words
    );
    RETURN helper.answer('applied', v_ends_at, v_drawn);
END $$;
