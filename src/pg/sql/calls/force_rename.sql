CREATE OR REPLACE FUNCTION name_registry.force_rename(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_reason    text,
    p_block_old boolean
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := name_registry.begin_write(p_namespace, p_rules, p_subject, p_request);
    v_owner name_registry.owners := name_registry.owner_row(p_namespace, p_subject.owner);
    v_now   timestamptz;
BEGIN
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    p_wanted := name_registry.complete(p_namespace, p_wanted);
    v_now := name_registry.lock_name(p_namespace, p_wanted);
    v_reply := name_registry.naming_refusal(p_rules, p_subject, v_owner, p_wanted, v_now, p_as_staff => true);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := name_registry.write_change(v_owner, 'forced', p_wanted, p_subject.actor, p_reason);
    PERFORM name_registry.use_up_claims(p_namespace, p_subject.actor, p_wanted.name_key);
    IF p_block_old AND NOT v_owner.needs_name THEN
        PERFORM name_registry.put_hold(
            p_namespace, 'blocked', name_registry.name_of(v_owner), '', NULL,
            p_placed_by => p_subject.actor, p_reason => p_reason
        );
    END IF;
    RETURN name_registry.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
