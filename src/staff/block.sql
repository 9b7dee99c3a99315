CREATE OR REPLACE FUNCTION helper.block_refusal(p_namespace text, p_wanted name_registry.wanted)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND kind = 'prepared';
    RETURN CASE
        WHEN FOUND THEN helper.answer('pending')
        WHEN helper.bearer(p_namespace, p_wanted.name_key) IS NOT NULL THEN helper.answer('taken')
    END;
END $$;

-- Closes a name to everyone. It outweighs reservations and holds, but takes no name from an owner.
CREATE OR REPLACE FUNCTION name_registry.block(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_length    interval,
    p_reason    text,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply   name_registry.reply;
    v_ends_at timestamptz;
BEGIN
    v_reply := helper.block_refusal(p_namespace, p_wanted);
    IF v_reply.outcome IS NOT NULL
        AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id)
    THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_ends_at := helper.lock_name(p_namespace, p_wanted) + p_length;

    v_reply := helper.block_refusal(p_namespace, p_wanted);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    PERFORM helper.record_hold(p_namespace, p_subject.actor, 'blocked', p_wanted, v_ends_at, p_reason => p_reason);
    v_ends_at := helper.put_block(p_namespace, p_wanted, v_ends_at, p_subject.actor, p_reason);
    RETURN helper.remember(p_namespace, p_subject, p_request, helper.answer('applied', v_ends_at));
END $$;
