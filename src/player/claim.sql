CREATE FUNCTION routine.claim(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_cooldown   interval,
    p_hold       helper.hold_rule,
    p_deadline   timestamptz
) RETURNS helper.change_reply LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_look     helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_keys     bigint[];
    v_entry    helper.entry;
    v_rights   helper.right[];
    v_refusal  helper.verdict;
    o          helper.owner;
BEGIN
    IF v_look.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN helper.reply(v_look);
    END IF;

    v_keys := helper.locks_for(p_wanted);
    v_entry := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner) || v_keys, p_deadline, v_keys
    );
    IF (v_entry.verdict).outcome IS NOT NULL THEN
        RETURN helper.reply(v_entry.verdict, v_entry.change);
    -- Readings have no locks. A duplicate of this request may have been refused for one before this was in flight.
    ELSIF (v_look.outcome = 'available' AND v_entry.is_undisturbed AND p_wanted.readings IS NULL) IS NOT TRUE THEN
        p_wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
        v_rights := helper.rights_on(p_namespace, p_wanted);
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_refusal := helper.naming_refusal(p_subject, o, p_wanted, v_rights, p_cooldown);
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN helper.reply(v_refusal);
    END IF;
    RETURN helper.end_write(p_namespace, p_request, helper.take_name(p_subject, o, p_wanted, v_rights, p_hold));
END $$;
