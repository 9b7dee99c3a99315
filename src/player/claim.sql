-- With `p_world`, this prepares the name for that world instead of giving it to the owner.
CREATE FUNCTION routine.claim(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_cooldown   interval,
    p_hold       helper.hold_rule,
    p_deadline   timestamptz,
    p_world      helper.world DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_keys     bigint[];
    v_rights   helper.right[];
    o          helper.owner;
BEGIN
    IF v_verdict.outcome <> 'available' THEN
        IF helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
            RETURN v_verdict;
        END IF;
    END IF;

    v_keys := helper.locks_for(p_wanted);
    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner) || v_keys, p_deadline,
        -- Readings have no locks, so a name with readings is always judged again. A duplicate of this request may have
        -- been refused because of a reading before this call was in progress.
        p_watched => CASE WHEN v_verdict.outcome = 'available' AND p_wanted.readings IS NULL THEN v_keys END
    );
    IF v_verdict.outcome <> 'undisturbed' THEN
        RETURN v_verdict;
    ELSIF v_verdict.outcome IS NULL THEN
        p_wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
        v_rights := helper.rights_on(p_namespace, p_wanted);
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_verdict := helper.naming_refusal(p_subject, o, p_wanted, v_rights, p_cooldown);
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    ELSIF p_world.id IS NOT NULL THEN
        RETURN helper.prepare_name(p_namespace, p_subject, p_request, p_wanted, p_world);
    END IF;
    RETURN helper.end_write(
        p_namespace, p_request, p_subject.owner, helper.take_name(p_subject, o, p_wanted, v_rights, p_hold, p_cooldown)
    );
END $$;
