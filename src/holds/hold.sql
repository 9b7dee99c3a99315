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

-- Why a name cannot be held for a party, although the judge lets the party have the name.
CREATE FUNCTION helper.holding_refusal(
    p_namespace text,
    p_subject   helper.subject,
    p_kind      name_registry.claim_kind,
    p_wanted    helper.wanted,
    p_rights    helper.right[],
    p_quota     integer
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_now      timestamptz := clock_timestamp();
    v_sale_end timestamptz := (
        SELECT max(ends_at) FROM unnest(p_rights) AS r
        WHERE via = 'name' AND is_same_name AND kind IN ('sold', 'unsold') AND helper.is_own(r, p_subject)
    );
    v_others   bigint;
BEGIN
    -- A new hold must not extend a sale, or a right that excuses the policy's objection to the name.
    IF p_kind = 'promised' AND p_wanted.objection IS NOT NULL THEN
        RETURN helper.answer('invalid');
    ELSIF v_sale_end IS NOT NULL THEN
        RETURN helper.answer('held', v_sale_end);
    END IF;
    SELECT count(DISTINCT name_key) INTO v_others FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'promised'
      AND (name_key <> p_wanted.name_key AND ends_at > v_now) IS TRUE;
    RETURN CASE WHEN p_kind = 'promised' AND v_others >= p_quota THEN helper.answer('quota_reached') END;
END $$;

-- Keeps a name for the subject's owner or, if there is no owner, for the subject's actor. The request's actor is
-- recorded as having placed the hold.
CREATE FUNCTION routine.hold(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_kind       name_registry.claim_kind,
    p_wanted     helper.wanted,
    p_cooldown   interval,
    p_length     interval,
    p_quota      integer,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_party    helper.party := ROW(CASE WHEN p_subject.owner IS NULL THEN p_subject.actor END, p_subject.owner);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_rights   helper.right[];
    v_ends_at  timestamptz;
    v_id       uuid;
BEGIN
    IF v_verdict.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(p_namespace, p_key_scheme, p_request, helper.in_lock_order(
        helper.subject_locks(v_party.account, v_party.owner) || helper.actor_lock(p_request.actor)
    ) || helper.locks_for(p_wanted), p_deadline);
    IF v_verdict.outcome = 'replayed' THEN
        RETURN helper.kept_before(p_namespace, p_request, p_wanted.name);
    ELSIF v_verdict.outcome IS NULL THEN
        p_wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
        v_rights := helper.rights_on(p_namespace, p_wanted);
        v_verdict := coalesce(CASE
            WHEN v_party.owner IS NULL THEN helper.judge(p_subject, p_wanted, v_rights)
            ELSE helper.naming_refusal(p_subject, helper.owner_row(p_namespace, v_party.owner), p_wanted, v_rights, p_cooldown)
        END, helper.holding_refusal(p_namespace, p_subject, p_kind, p_wanted, v_rights, p_quota));
    END IF;
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    -- The new hold replaces the party's hold of the same kind on this name. An owner can have only one proposal at a
    -- time.
    IF v_party.owner IS NULL THEN
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND actor = v_party.account AND kind = p_kind AND (name_key = p_wanted.name_key) IS TRUE;
    ELSE
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND owner = v_party.owner
          AND (kind = p_kind AND (kind = 'proposed' OR name_key = p_wanted.name_key)) IS TRUE;
    END IF;
    v_ends_at := clock_timestamp() + p_length;
    v_id := helper.place_hold(p_namespace, p_request.actor, p_kind, p_wanted, v_party, v_ends_at, p_subject.reason);
    RETURN helper.end_write(p_namespace, p_request, v_party.owner, p_claim => v_id, p_name => p_wanted.name, p_ends_at => v_ends_at);
END $$;
