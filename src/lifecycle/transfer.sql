CREATE TYPE helper.transferred AS (departure helper.change, arrival helper.change);

-- The request is recorded in the source. Both changes get the same version, which is one more than the higher of the
-- owner's versions in the source and the target.
CREATE FUNCTION routine.transfer(
    p_namespace     text,
    p_key_scheme    text,
    p_subject       helper.subject,
    p_request       helper.request,
    p_target        text,
    p_target_scheme text,
    p_terms         helper.arrival_terms,
    p_hold          helper.hold_rule,
    p_quota         integer,
    p_screening     helper.screening,
    p_deadline      timestamptz,
    OUT verdict     helper.verdict,
    OUT value       helper.transferred
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_arriving  helper.subject := helper.as_subject('player', p_subject.actor, p_terms.owner);
    v_known     helper.peer := helper.as_peer(p_namespace, p_subject.owner);
    t           helper.traveller := helper.traveller_at(p_namespace, p_subject.owner, p_terms.comes_from);
    v_to        helper.owner;
    v_first     helper.verdict;
    v           helper.choice;
    v_departure helper.change;
    v_arrival   helper.change;
BEGIN
    -- If history mentions a target that is not here, the target is in another database. A transfer must not create a
    -- second world of that name here.
    IF helper.key_scheme_of(p_target) IS NULL THEN
        PERFORM FROM name_registry.changes WHERE peer_namespace = p_target AND peer_owner > '' LIMIT 1;
        IF FOUND THEN
            verdict := coalesce(helper.absence_refusal(p_namespace), helper.answer('other_database'));
            RETURN;
        END IF;
    END IF;

    v_arriving.reason := p_subject.reason;
    v_arriving.its_holds := helper.holds_kept_for(p_namespace, p_subject.owner);
    verdict := (
        helper.open_choices(p_target, v_arriving, t, helper.first_choice(p_target, p_terms, t, p_screening), p_terms.fallback)
    ).refusal;
    IF verdict.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request)
        AND helper.takes_writes(p_target, p_target_scheme)
    THEN
        verdict := coalesce(
            helper.owner_refusal(p_subject, t.self), helper.id_refusal(helper.owner_row(p_target, p_terms.owner), v_known), verdict
        );
        RETURN;
    END IF;

    PERFORM helper.show_in_flight(p_namespace, p_request.actor, p_deadline);
    verdict := helper.lock_across(ARRAY[
        ROW(p_namespace, p_key_scheme, helper.subject_locks(p_subject.actor, p_subject.owner) || helper.actor_lock(p_subject.account)),
        ROW(p_target, p_target_scheme, helper.subject_locks(p_subject.actor, p_terms.owner))
    ]::helper.locks_in[], p_deadline);
    v_first := helper.replay(p_namespace, p_request, p_deadline);
    IF v_first.outcome = 'replayed' THEN
        v_departure := v_first.change;
        v_arrival := helper.change_at((v_departure.peer).namespace, (v_departure.peer).owner, v_departure.version);
        verdict := CASE WHEN v_arrival.version IS NULL THEN coalesce(verdict, helper.answer('erased')) ELSE helper.answer('replayed') END;
        value := CASE WHEN v_arrival.version IS NOT NULL THEN ROW(v_departure, v_arrival)::helper.transferred END;
        RETURN;
    END IF;

    t := helper.traveller_at(p_namespace, p_subject.owner, p_terms.comes_from);
    v_to := helper.owner_row(p_target, p_terms.owner);
    verdict := coalesce(v_first, verdict, helper.owner_refusal(p_subject, t.self), helper.id_refusal(v_to, v_known));
    IF verdict.outcome IS NULL THEN
        v_arriving.its_holds := helper.holds_kept_for(p_namespace, p_subject.owner);
        v := helper.choose(
            p_target, p_target_scheme, v_arriving, t, helper.first_choice(p_target, p_terms, t, p_screening), p_terms.fallback,
            p_terms.cooldown, p_deadline
        );
        verdict := v.refusal;
    END IF;
    IF verdict.outcome IS NOT NULL THEN
        RETURN;
    END IF;

    v_departure := helper.move_out(p_subject, t.self, v_to, p_hold, p_quota);
    value := ROW(v_departure, helper.move_in(v_arriving, t, v_to, v, p_terms.cooldown));
    verdict := helper.end_write(p_namespace, p_request, p_subject.owner, v_departure);
END $$;
