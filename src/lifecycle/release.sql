CREATE OR REPLACE FUNCTION name_registry.release(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_account   text DEFAULT NULL,
    p_quota     integer DEFAULT NULL,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v_reply := coalesce(v_reply, helper.subject_refusal(p_subject, v_owner));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.write_change(
        v_owner, 'released', helper.name_of(v_owner), p_subject.actor, p_state => 'released'
    );
    PERFORM helper.leave_holds(p_rules, p_subject, p_account, v_owner, p_quota);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
