-- Returns the departure and the arrival. The request is recorded at the source.
CREATE OR REPLACE FUNCTION name_registry.transfer(
    p_namespace     text,
    p_rules         name_registry.rules,
    p_subject       name_registry.subject,
    p_request       name_registry.request,
    p_target        text,
    p_target_scheme text,
    p_target_owner  text,
    p_wanted        name_registry.wanted,
    p_fallback      name_registry.wanted
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_refusal name_registry.reply;
    v_reply   name_registry.reply;
    v_from    name_registry.owners;
    v_to      name_registry.owners;
    v_arrival name_registry.changes;
    v_version bigint;
    v         record;
BEGIN
    FOR v IN
        SELECT * FROM (VALUES (p_namespace, p_rules.key_scheme), (p_target, p_target_scheme)) AS t (namespace, scheme)
        ORDER BY namespace COLLATE "C"
    LOOP
        v_refusal := coalesce(helper.enter(v.namespace, v.scheme), v_refusal);
    END LOOP;
    PERFORM helper.lock_subjects(
        ARRAY[p_namespace, p_target], ARRAY[p_subject.actor, p_subject.actor], ARRAY[p_subject.owner, p_target_owner]
    );

    v_reply := helper.replay(p_namespace, p_subject.actor, p_request);
    IF v_reply.outcome = 'replayed' THEN
        v_version := (v_reply.changes[1]).version;
        SELECT * INTO v_arrival FROM name_registry.changes
        WHERE namespace = p_target AND owner = p_target_owner AND version = v_version;
        IF NOT FOUND THEN
            RETURN helper.answer('erased');
        END IF;
        v_reply.changes := v_reply.changes || helper.as_change(v_arrival);
    END IF;

    v_from := helper.owner_row(p_namespace, p_subject.owner);
    v_reply := coalesce(v_reply, v_refusal, helper.subject_refusal(p_subject, v_from));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_to := helper.owner_row(p_target, p_target_owner);
    IF helper.is_pending(p_target, p_target_owner) THEN
        RETURN helper.answer('pending');
    ELSIF v_to.version IS NOT NULL AND NOT helper.is_coming_back(v_from, v_to) THEN
        RETURN helper.answer('owner_exists');
    END IF;

    v := helper.choose(
        p_target, p_subject.actor, p_target_owner,
        CASE WHEN p_wanted.name IS NULL THEN helper.name_of(v_from) ELSE p_wanted END, p_fallback, '{}'
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    -- Both changes get the same version, one past either side's.
    v_reply := helper.write_change(
        v_from, 'moved_out', NULL, p_subject.actor, p_peer => v_to, p_state => 'moved'
    );
    v_reply.changes := v_reply.changes || (
        helper.write_change(v_to, 'moved_in', v.wanted, p_subject.actor, p_peer => v_from)
    ).changes;
    PERFORM helper.hold_old_name(p_rules, p_subject.actor, v_from, 'vacated');
    PERFORM helper.use_up_claims(p_target, p_subject.actor, (v.wanted).name_key);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
