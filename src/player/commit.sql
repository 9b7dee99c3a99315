CREATE FUNCTION routine.commit(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_token_hash bytea,
    p_cooldown   interval,
    p_hold       helper.hold_rule,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          helper.redemption :=
        helper.redeem(p_namespace, p_key_scheme, p_subject, p_request, p_token_hash, p_cooldown, p_screening, p_deadline);
BEGIN
    IF (v.verdict).outcome IS NOT NULL THEN
        RETURN v.verdict;
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, helper.take_name(p_subject, v.owner, v.wanted, v.rights, p_hold));
END $$;
