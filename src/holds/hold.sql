-- Adds to the replay of a promise the name with the tag that was drawn for it.
CREATE OR REPLACE FUNCTION helper.with_promised_name(p_namespace text, p_account text, p_replay name_registry.reply)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    SELECT ARRAY[name] INTO p_replay.texts FROM (
        SELECT name, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_account
        UNION ALL
        SELECT name, ends_at FROM name_registry.hold_records WHERE namespace = p_namespace AND account = p_account
        OFFSET 0
    ) AS promises
    WHERE ends_at = p_replay.moment;
    RETURN p_replay;
END $$;

-- Promises a name to the subject's account.
CREATE OR REPLACE FUNCTION name_registry.hold(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_length    interval,
    p_quota     integer,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply    name_registry.reply;
    v_now      timestamptz;
    v_others   bigint;
    v_sale_end timestamptz;
    v_is_drawn boolean := helper.needs_tag(p_wanted.form);
BEGIN
    v_reply := helper.early_obstacle(p_namespace, p_subject.actor, NULL, p_wanted);
    IF v_reply.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id) THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome = 'replayed' AND v_is_drawn THEN
        RETURN helper.with_promised_name(p_namespace, p_subject.actor, v_reply);
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    ELSIF p_wanted.form = 'invalid' THEN
        RETURN helper.answer('invalid');
    END IF;

    v_now := helper.lock_name(p_namespace, p_wanted);
    p_wanted := helper.tagged(p_namespace, p_subject, p_wanted);
    v_reply := helper.obstacle(p_namespace, p_subject.actor, NULL, p_wanted, v_now);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    SELECT count(*) FILTER (WHERE name_key <> p_wanted.name_key AND NOT helper.is_from_sale(kind, world)),
           max(ends_at) FILTER (WHERE name_key = p_wanted.name_key AND helper.is_from_sale(kind, world))
    INTO v_others, v_sale_end
    FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'promised' AND (ends_at > v_now) IS TRUE;
    -- A buyer cannot stretch a sale this way.
    IF v_sale_end IS NOT NULL THEN
        RETURN helper.answer('held', v_sale_end);
    ELSIF v_others >= p_quota THEN
        RETURN helper.answer('quota_reached', p_numbers => ARRAY[p_quota::bigint]);
    END IF;

    PERFORM helper.put_hold(p_namespace, 'promised', p_wanted, p_subject.actor, v_now + p_length);
    PERFORM helper.record_hold(p_namespace, p_subject.actor, 'promised', p_wanted, v_now + p_length, p_subject.actor);
    v_reply := helper.answer('applied', v_now + p_length, CASE WHEN v_is_drawn THEN ARRAY[p_wanted.name] END);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
