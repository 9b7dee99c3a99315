CREATE FUNCTION helper.block_refusal(p_namespace text, p_wanted helper.wanted) RETURNS helper.verdict LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT CASE WHEN kind = 'prepared' THEN helper.answer('pending') ELSE helper.answer('taken') END
        FROM unnest(helper.rights_on_keys(p_namespace, 'name', p_wanted.name_key, NULL))
        WHERE kind IN ('prepared', 'current') ORDER BY kind LIMIT 1
    );
END $$;

-- Keeps everyone from taking a name. A block wins against reservations and holds, but does not take a name from an
-- owner.
CREATE FUNCTION routine.block(
    p_namespace  text,
    p_key_scheme text,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_length     interval,
    p_reason     text,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.block_refusal(p_namespace, p_wanted);
    v_ends_at  timestamptz;
BEGIN
    IF v_verdict.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_request.actor, NULL) || helper.locks_for(p_wanted), p_deadline
    );
    v_verdict := coalesce(v_verdict, helper.block_refusal(p_namespace, p_wanted));
    IF v_verdict.outcome = 'replayed' THEN
        RETURN helper.kept_before(p_namespace, p_request, p_wanted.name);
    ELSIF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_ends_at := helper.place_block(p_namespace, p_request.actor, p_wanted, clock_timestamp() + p_length, p_reason);
    RETURN helper.end_write(p_namespace, p_request, NULL, p_name => p_wanted.name, p_ends_at => v_ends_at);
END $$;
