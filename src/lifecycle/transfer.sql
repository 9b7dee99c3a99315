CREATE FUNCTION helper.transfer_refusal(p_subject helper.subject, p_from helper.owner, p_to helper.owner)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(helper.owner_refusal(p_subject, p_from), CASE
        WHEN helper.is_pending(p_to) THEN helper.answer('pending')
        WHEN p_to.version IS NOT NULL AND NOT helper.is_coming_back(p_from, p_to) THEN helper.answer('owner_exists')
    END);
END $$;

-- The name that the host asked for, or else the one that the owner has.
CREATE FUNCTION helper.name_on_arrival(p_target text, p_wanted helper.wanted, p_from helper.owner, p_screening helper.screening)
RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_wanted.name IS NULL THEN helper.own_name(p_target, p_from, p_screening) ELSE p_wanted END
$$;

CREATE TYPE helper.transferred AS (departure helper.change, arrival helper.change);

-- The request is recorded at the source. Both changes get the same version, one past either side's.
CREATE FUNCTION routine.transfer(
    p_namespace     text,
    p_key_scheme    text,
    p_subject       helper.subject,
    p_request       helper.request,
    p_target        text,
    p_target_scheme text,
    p_target_owner  text,
    p_wanted        helper.wanted,
    p_fallback      helper.wanted,
    p_cooldown      interval,
    p_hold          helper.hold_rule,
    p_quota         integer,
    p_screening     helper.screening,
    p_deadline      timestamptz,
    OUT verdict     helper.verdict,
    OUT value       helper.transferred
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_arriving  helper.subject := helper.as_subject('player', p_subject.actor, p_target_owner);
    v_from      helper.owner := helper.owner_row(p_namespace, p_subject.owner);
    v_to        helper.owner;
    v_first     helper.verdict;
    v           helper.choice;
    v_carried   helper.right[];
    v_departure helper.change;
    v_arrival   helper.change;
    r           helper.right;
BEGIN
    v_arriving.its_holds := helper.holds_kept_for(p_namespace, p_subject.owner);
    verdict := (
        helper.open_choices(p_target, v_arriving, v_from, helper.name_on_arrival(p_target, p_wanted, v_from, p_screening), p_fallback)
    ).refusal;
    IF verdict.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request)
        AND helper.takes_writes(p_target, p_target_scheme)
    THEN
        verdict := coalesce(helper.transfer_refusal(p_subject, v_from, helper.owner_row(p_target, p_target_owner)), verdict);
        RETURN;
    END IF;

    PERFORM helper.show_in_flight(p_namespace, p_request.actor, p_deadline);
    verdict := helper.lock_across(ARRAY[
        ROW(p_namespace, p_key_scheme, helper.subject_locks(p_subject.actor, p_subject.owner) || helper.actor_lock(p_subject.account)),
        ROW(p_target, p_target_scheme, helper.subject_locks(p_subject.actor, p_target_owner))
    ]::helper.locks_in[], p_deadline);
    v_first := helper.replay(p_namespace, p_request, p_deadline);
    IF v_first.outcome = 'replayed' THEN
        v_departure := v_first.change;
        v_arrival := helper.change_at((v_departure.peer).namespace, (v_departure.peer).owner, v_departure.version);
        verdict := CASE WHEN v_arrival.version IS NULL THEN helper.answer('erased') ELSE helper.answer('replayed') END;
        value := CASE WHEN v_arrival.version IS NOT NULL THEN ROW(v_departure, v_arrival)::helper.transferred END;
        RETURN;
    END IF;

    v_from := helper.owner_row(p_namespace, p_subject.owner);
    v_to := helper.owner_row(p_target, p_target_owner);
    verdict := coalesce(v_first, verdict, helper.transfer_refusal(p_subject, v_from, v_to));
    IF verdict.outcome IS NULL THEN
        v_arriving.its_holds := helper.holds_kept_for(p_namespace, p_subject.owner);
        v := helper.choose(
            p_target, p_target_scheme, v_arriving, v_from, helper.name_on_arrival(p_target, p_wanted, v_from, p_screening), p_fallback,
            p_cooldown, p_deadline
        );
        verdict := v.refusal;
    END IF;
    IF verdict.outcome IS NOT NULL THEN
        RETURN;
    END IF;

    v_carried := helper.claims_of(v_from, '{barred, lost, unnamed}');
    v_departure := helper.write_change(v_from, 'moved_out', NULL, p_subject.actor, p_subject.reason, p_peer => v_to, p_state => 'moved');
    v_arrival := helper.write_change(
        v_to, 'moved_in', v.wanted, p_subject.actor, p_subject.reason, p_peer => v_from, p_is_chosen => v.is_chosen
    );
    FOREACH r IN ARRAY v_carried LOOP
        CONTINUE WHEN helper.goes_with_placeholder(r.kind) AND NOT v_arrival.needs_name;
        IF r.kind = 'lost' THEN
            CONTINUE WHEN NOT helper.is_same_class(p_namespace, p_target);
            r.since := NULL;
            r.is_from_abroad := true;
        END IF;
        PERFORM helper.attach_right(p_target, p_target_owner, r);
    END LOOP;
    PERFORM helper.link_holds(p_target, p_target_owner, v_arriving.its_holds);

    PERFORM helper.leave_holds(p_subject, v_from, p_hold, p_quota);
    PERFORM helper.use_up(helper.rights_on_keys(p_target, 'name', (v.wanted).name_key, NULL), p_subject.actor);
    PERFORM helper.outlast_cooldown(v_from, v_arrival, p_cooldown) WHERE v.is_chosen;
    verdict := helper.end_write(p_namespace, p_request, p_subject.owner, v_departure);
    value := ROW(v_departure, v_arrival);
END $$;
