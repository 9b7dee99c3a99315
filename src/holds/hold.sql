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
    v_reply  name_registry.reply;
    v_now    timestamptz;
    v_others bigint;
BEGIN
    v_reply := helper.obstacle(p_namespace, p_subject.actor, NULL, p_wanted, clock_timestamp());
    IF v_reply.outcome IS NOT NULL AND helper.is_exact(p_wanted.form)
        AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id)
    THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    ELSIF p_wanted.form = 'invalid' THEN
        RETURN helper.answer('invalid');
    END IF;

    v_now := helper.lock_name(p_namespace, p_wanted);
    v_reply := helper.obstacle(p_namespace, p_subject.actor, NULL, p_wanted, v_now);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    SELECT count(*) FILTER (WHERE ends_at > v_now AND name_key <> p_wanted.name_key) INTO v_others
    FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'promised';
    IF v_others >= p_quota THEN
        RETURN helper.answer('quota_reached', p_numbers => ARRAY[p_quota::bigint]);
    END IF;

    PERFORM helper.put_hold(p_namespace, 'promised', p_wanted, p_subject.actor, v_now + p_length);
    RETURN helper.remember(
        p_namespace, p_subject, p_request, helper.answer('applied', v_now + p_length)
    );
END $$;
