CREATE OR REPLACE FUNCTION name_registry.restore(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_fallback  name_registry.wanted
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := name_registry.begin_write(p_namespace, p_rules, p_subject, p_request);
    v_owner name_registry.owners := name_registry.owner_row(p_namespace, p_subject.owner);
    v       record;
BEGIN
    v_reply := coalesce(v_reply, name_registry.subject_refusal(p_subject, v_owner, 'released'));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := name_registry.choose(
        p_namespace, p_subject.actor, p_subject.owner, name_registry.name_of(v_owner), p_fallback
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    v_reply := name_registry.write_change(v_owner, 'restored', v.wanted, p_subject.actor);
    PERFORM name_registry.use_up_claims(p_namespace, p_subject.actor, (v.wanted).name_key);
    RETURN name_registry.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
