-- Gives an owner the name that was proposed for it, letter for letter as the moderator saw it.
CREATE FUNCTION routine.approve(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_hold       helper.hold_rule,
    p_cooldown   interval,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner) || helper.locks_for(p_wanted),
        p_deadline
    );
    v_rights   helper.right[] := helper.rights_on(p_namespace, p_wanted);
    o          helper.owner := helper.owner_row(p_namespace, p_subject.owner);
BEGIN
    PERFORM FROM unnest(v_rights) WHERE kind = 'proposed' AND owner = o.owner AND name = p_wanted.name;
    v_verdict := coalesce(
        v_verdict, CASE WHEN NOT FOUND THEN helper.answer('not_held') END, helper.naming_refusal(p_subject, o, p_wanted, v_rights, NULL)
    );
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;
    RETURN helper.end_write(p_namespace, p_request, o.owner, helper.take_name(p_subject, o, p_wanted, v_rights, p_hold, p_cooldown));
END $$;
