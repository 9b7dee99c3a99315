CREATE OR REPLACE FUNCTION name_registry.commit(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_request    name_registry.request,
    p_token_hash bytea,
    p_account    text DEFAULT NULL,
    p_screening  name_registry.screening DEFAULT NULL,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v       record;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v := helper.redeem(p_namespace, p_rules, p_subject, v_owner, p_token_hash, p_screening);
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    v_reply := helper.take_name(p_rules, p_subject.actor, helper.account(p_account, p_subject), v_owner, v.wanted);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
