-- The first answer to a request that placed a hold or a block. A drawn tag is found by the claim's id.
CREATE FUNCTION helper.kept_before(p_namespace text, p_request helper.request, p_name text)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    r      name_registry.requests := helper.record_of(p_namespace, p_request);
    v_name text;
BEGIN
    SELECT name INTO v_name FROM (
        SELECT name FROM name_registry.claims WHERE namespace = p_namespace AND id = r.generation AND kind <> 'reserved'
        UNION ALL
        SELECT name FROM name_registry.hold_records WHERE namespace = p_namespace AND id = r.generation
    ) AS placed;
    RETURN helper.answer('replayed', p_name => coalesce(v_name, p_name), p_ends_at => r.moment);
END $$;

-- Promises a name to the request's actor.
CREATE FUNCTION routine.hold(
    p_namespace  text,
    p_key_scheme text,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_length     interval,
    p_quota      integer,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_subject  helper.subject := helper.as_subject('player', p_request.actor, NULL);
    v_verdict  helper.verdict := helper.first_look(p_namespace, v_subject, p_wanted);
    v_now      timestamptz;
    v_others   bigint;
    v_sale_end timestamptz;
    v_id       uuid;
BEGIN
    IF v_verdict.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(v_subject.actor, NULL) || helper.locks_for(p_wanted), p_deadline
    );
    IF v_verdict.outcome = 'replayed' THEN
        RETURN helper.kept_before(p_namespace, p_request, p_wanted.name);
    ELSIF v_verdict.outcome IS NULL THEN
        p_wanted := helper.with_drawn_tag(p_namespace, v_subject, p_wanted);
        v_verdict := helper.name_refusal(p_namespace, v_subject, p_wanted);
    END IF;
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_now := clock_timestamp();
    SELECT count(DISTINCT name_key) FILTER (WHERE name_key <> p_wanted.name_key AND kind = 'promised'),
           max(ends_at) FILTER (WHERE name_key = p_wanted.name_key AND kind <> 'promised')
    INTO v_others, v_sale_end
    FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = v_subject.actor AND (kind IN ('promised', 'sold', 'unsold') AND ends_at > v_now) IS TRUE;
    -- A buyer cannot stretch a sale this way.
    IF v_sale_end IS NOT NULL THEN
        RETURN helper.answer('held', v_sale_end);
    ELSIF v_others >= p_quota THEN
        RETURN helper.answer('quota_reached');
    END IF;

    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = v_subject.actor AND kind = 'promised' AND (name_key = p_wanted.name_key) IS TRUE;
    v_id := helper.place_hold(p_namespace, v_subject.actor, 'promised', p_wanted, ROW(v_subject.actor, NULL), v_now + p_length);
    RETURN helper.end_write(p_namespace, p_request, NULL, p_claim => v_id, p_name => p_wanted.name, p_ends_at => v_now + p_length);
END $$;
