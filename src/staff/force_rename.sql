CREATE OR REPLACE FUNCTION name_registry.force_rename(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_reason    text,
    p_block_old boolean,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v_now   timestamptz;
BEGIN
    v_reply := coalesce(
        helper.early_refusal(p_namespace, p_rules, p_subject, p_wanted, p_request.id, 'staff'),
        helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait)
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    p_wanted := helper.complete(p_namespace, p_wanted);
    v_now := helper.lock_name(p_namespace, p_wanted);
    v_reply := helper.naming_refusal(p_rules, p_subject, v_owner, p_wanted, v_now, 'staff');
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.write_change(v_owner, 'forced', p_wanted, p_subject.actor, p_reason);
    PERFORM helper.use_up_claims(p_namespace, p_subject.actor, p_wanted.name_key);
    IF p_block_old AND NOT v_owner.needs_name THEN
        PERFORM helper.put_hold(
            p_namespace, 'blocked', helper.name_of(v_owner), '', NULL,
            p_placed_by => p_subject.actor, p_reason => p_reason
        );
    END IF;
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
