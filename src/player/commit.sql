-- Checks again everything that can have changed since the reservation, and gives the owner its name. With `p_world`, it
-- prepares the name for that world instead.
CREATE FUNCTION routine.commit(
    p_namespace    text,
    p_key_scheme   text,
    p_subject      helper.subject,
    p_request      helper.request,
    p_token_hash   bytea,
    p_cooldown     interval,
    p_hold         helper.hold_rule,
    p_screening    helper.screening,
    p_deadline     timestamptz,
    p_world        helper.world DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          helper.reservation := helper.reservation_for(p_namespace, p_subject, p_token_hash);
    v_locks    bigint[] := helper.subject_locks(p_subject.actor, p_subject.owner) || helper.name_locks(v.name_key, v.look_key);
    v_verdict  helper.verdict :=
        helper.begin_write(p_namespace, p_key_scheme, p_request, v_locks, p_deadline, p_watched => v_locks, p_redeems => v.id);
    v_seen     helper.reservation;
    v_wanted   helper.wanted;
    v_rights   helper.right[];
    o          helper.owner;
BEGIN
    IF v_verdict.outcome <> 'undisturbed' THEN
        RETURN v_verdict;
    ELSIF v_verdict.outcome IS NULL THEN
        v_seen := v;
        v := helper.reservation_for(p_namespace, p_subject, p_token_hash);
        -- The transaction that made the reservation committed while this call waited, so the name is not locked yet.
        IF v.id IS NOT NULL AND v_seen.id IS NULL THEN
            PERFORM helper.lock(p_namespace, p_key_scheme, helper.name_locks(v.name_key, v.look_key), p_deadline);
        END IF;
        v_rights := helper.rights_on(p_namespace, helper.as_wanted(v.name, v.name_key, v.look_key));
    END IF;

    v_wanted := helper.as_wanted(v.name, v.name_key, v.look_key);
    IF v.id IS NULL THEN
        RETURN helper.answer('invalid_token');
    ELSIF v.ends_at <= clock_timestamp() THEN
        RETURN helper.answer('expired');
    ELSIF p_screening.words IS NOT NULL AND v.words IS DISTINCT FROM p_screening.words THEN
        v_wanted := helper.screened(v_wanted, p_screening);
        IF v_wanted.form = 'unscreened' THEN
            RETURN helper.answer('unscreened', p_unscreened_name => v.name);
        END IF;
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_verdict := helper.naming_refusal(p_subject, o, v_wanted, v_rights, p_cooldown);
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    ELSIF p_world.id IS NOT NULL THEN
        RETURN helper.prepare_name(p_namespace, p_subject, p_request, v_wanted, p_world);
    END IF;
    RETURN helper.end_write(
        p_namespace, p_request, p_subject.owner, helper.take_name(p_subject, o, v_wanted, v_rights, p_hold, p_cooldown)
    );
END $$;
