CREATE FUNCTION routine.release(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_hold       helper.hold_rule,
    p_quota      integer,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request,
        helper.in_lock_order(helper.subject_locks(p_subject.actor, p_subject.owner) || helper.actor_lock(p_subject.account)), p_deadline
    );
    o          helper.owner := helper.owner_row(p_namespace, p_subject.owner);
    v_change   helper.change;
BEGIN
    v_verdict := coalesce(v_verdict, helper.owner_refusal(p_subject, o));
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_change := helper.write_change(o, 'released', helper.name_of(o), p_subject.actor, p_subject.reason, p_state => 'released');
    PERFORM helper.leave_holds(p_subject, o, p_hold, p_quota);
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, v_change);
END $$;
