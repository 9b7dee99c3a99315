CREATE OR REPLACE FUNCTION name_registry.claim_name(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_account   text DEFAULT NULL,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v_now   timestamptz;
BEGIN
    IF p_wanted.form = 'retired' THEN
        p_wanted := helper.judge_retired(p_namespace, p_subject, p_wanted);
    END IF;

    v_reply := helper.early_obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted);
    IF v_reply.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id) THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_now := helper.lock_name(p_namespace, p_wanted);
    p_wanted := helper.tagged(p_namespace, p_subject, p_wanted);
    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v_reply := helper.naming_refusal(p_rules, p_subject, v_owner, p_wanted, v_now);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.take_name(p_rules, p_subject.actor, helper.account(p_account, p_subject), v_owner, p_wanted);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
