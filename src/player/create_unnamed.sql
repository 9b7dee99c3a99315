-- Creates an owner with a placeholder, and with the right to a first name that starts no cooldown.
CREATE FUNCTION routine.create_unnamed(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_stem       helper.wanted,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict :=
        helper.begin_write(p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner), p_deadline);
    o          helper.owner := helper.owner_row(p_namespace, p_subject.owner);
    v_wanted   helper.wanted := helper.with_placeholder(p_namespace, p_stem);
    v_change   helper.change;
BEGIN
    v_verdict := coalesce(v_verdict, helper.naming_refusal(p_subject, o, v_wanted, NULL, NULL));
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_change := helper.write_change(o, 'created', v_wanted, p_subject.actor, p_subject.reason);
    PERFORM helper.add_claim(p_namespace, 'unnamed', v_wanted, NULL, o.owner, NULL);
    RETURN helper.end_write(p_namespace, p_request, o.owner, v_change);
END $$;
