-- Closes a name to everyone. It outweighs reservations and holds, but takes no name from an owner.
CREATE OR REPLACE FUNCTION name_registry.block(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_length    interval,
    p_reason    text
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply   name_registry.reply;
    v_ends_at timestamptz;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_ends_at := helper.lock_name(p_namespace, p_wanted) + p_length;

    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND kind = 'prepared';
    IF FOUND THEN
        RETURN helper.answer('pending');
    END IF;

    PERFORM FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current';
    IF FOUND THEN
        RETURN helper.answer('taken');
    END IF;

    PERFORM helper.put_hold(
        p_namespace, 'blocked', p_wanted, '', v_ends_at,
        p_placed_by => p_subject.actor, p_reason => p_reason
    );
    RETURN helper.remember(p_namespace, p_subject, p_request, helper.answer('applied', v_ends_at));
END $$;
