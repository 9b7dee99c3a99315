CREATE FUNCTION routine.restore(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_fallback   helper.wanted,
    p_cooldown   interval,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    t          helper.traveller := helper.traveller_at(p_namespace, p_subject.owner, 'this_world');
    v_verdict  helper.verdict := (helper.open_choices(p_namespace, p_subject, t, helper.own_name(t, p_screening), p_fallback)).refusal;
    v          helper.choice;
    v_change   helper.change;
BEGIN
    IF v_verdict.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN coalesce(helper.owner_refusal(p_subject, t.self, 'released'), v_verdict);
    END IF;

    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner), p_deadline
    );
    t := helper.traveller_at(p_namespace, p_subject.owner, 'this_world');
    v_verdict := coalesce(v_verdict, helper.owner_refusal(p_subject, t.self, 'released'));
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v := helper.choose(p_namespace, p_key_scheme, p_subject, t, helper.own_name(t, p_screening), p_fallback, p_cooldown, p_deadline);
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    v_change := helper.write_change(t.self, 'restored', v.wanted, p_subject.actor, p_subject.reason, p_is_chosen => v.is_chosen);
    PERFORM helper.use_up(helper.rights_on_keys(p_namespace, 'name', (v.wanted).name_key, NULL), p_subject.actor);
    IF v.is_chosen THEN
        PERFORM helper.outlast_cooldown(t.self, v_change, p_cooldown);
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, v_change);
END $$;
