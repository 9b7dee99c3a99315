CREATE OR REPLACE FUNCTION name_registry.restore(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_fallback  name_registry.wanted,
    p_screening name_registry.screening DEFAULT NULL,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v       record;
BEGIN
    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v := helper.open_choices(
        p_namespace, p_subject.actor, p_subject.owner, v_owner, helper.name_of(v_owner), p_fallback, p_screening
    );
    IF (v.refusal).outcome IS NOT NULL
        AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id)
    THEN
        RETURN coalesce(helper.subject_refusal(p_subject, v_owner, 'released'), v.refusal);
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v_reply := coalesce(v_reply, helper.subject_refusal(p_subject, v_owner, 'released'));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := helper.choose(
        p_namespace, p_rules, p_subject.actor, p_subject.owner, v_owner, helper.name_of(v_owner), p_fallback, p_screening
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    v_reply := helper.write_change(v_owner, 'restored', v.wanted, p_subject.actor, p_is_chosen => v.is_chosen);
    PERFORM helper.use_up_claims(p_namespace, p_subject.actor, (v.wanted).name_key);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
