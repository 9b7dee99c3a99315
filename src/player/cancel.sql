-- Giving up a name harms nobody, so this works during a pause. A token that matches no reservation is not refused,
-- because a repeated cancel must succeed.
CREATE FUNCTION routine.cancel(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_token_hash bytea,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_refusal  helper.verdict := helper.lock(p_namespace, p_key_scheme, helper.subject_locks(p_subject.actor, p_subject.owner), p_deadline);
BEGIN
    IF v_refusal.outcome <> 'paused' THEN
        RETURN v_refusal;
    ELSIF (helper.reservation_for(p_namespace, p_subject, p_token_hash)).id IS NOT NULL THEN
        v_refusal := helper.version_refusal(p_namespace, p_subject);
        IF v_refusal.outcome IS NOT NULL THEN
            RETURN v_refusal;
        END IF;
        DELETE FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved';
    END IF;
    RETURN helper.answer('applied');
END $$;
