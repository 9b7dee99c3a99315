CREATE OR REPLACE FUNCTION helper.transfer_refusal(
    p_subject name_registry.subject,
    p_from    name_registry.owners,
    p_to      name_registry.owners
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(helper.subject_refusal(p_subject, p_from), CASE
        WHEN helper.is_pending(p_to.namespace, p_to.owner) THEN helper.answer('pending')
        WHEN p_to.version IS NOT NULL AND NOT helper.is_coming_back(p_from, p_to) THEN helper.answer('owner_exists')
    END);
END $$;

-- The name that the host asked for, or else the one that the owner has.
CREATE OR REPLACE FUNCTION helper.name_on_arrival(p_wanted name_registry.wanted, p_from name_registry.owners)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_wanted.name IS NULL THEN helper.name_of(p_from) ELSE p_wanted END
$$;

-- Adds the arrival to the replay of a departure.
CREATE OR REPLACE FUNCTION helper.with_arrival(p_replay name_registry.reply)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := (p_replay.changes[1]).peer_namespace;
    v_owner     text := (p_replay.changes[1]).peer_owner;
    v_version   bigint := (p_replay.changes[1]).version;
    v_arrival   name_registry.changes;
BEGIN
    SELECT * INTO v_arrival FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = v_owner AND version = v_version;
    IF NOT FOUND THEN
        RETURN helper.answer('erased');
    END IF;
    p_replay.changes := p_replay.changes || helper.as_change(v_arrival);
    RETURN p_replay;
END $$;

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
    p_fallback      name_registry.wanted,
    p_account       text DEFAULT NULL,
    p_quota         integer DEFAULT NULL,
    p_screening     name_registry.screening DEFAULT NULL,
    p_wait          integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    v_scheme    text;
    v_refusal   name_registry.reply;
    v_reply     name_registry.reply;
    v_from      name_registry.owners;
    v_to        name_registry.owners;
    v_bar       name_registry.claims;
    v           record;
BEGIN
    v_from := helper.owner_row(p_namespace, p_subject.owner);
    v := helper.open_choices(
        p_target, p_subject.actor, p_target_owner, v_from,
        helper.name_on_arrival(p_wanted, v_from), p_fallback, p_screening
    );
    IF (v.refusal).outcome IS NOT NULL
        AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id)
        AND helper.may_refuse_early(p_target, p_target_scheme, NULL, NULL)
    THEN
        v_to := helper.owner_row(p_target, p_target_owner);
        RETURN coalesce(helper.transfer_refusal(p_subject, v_from, v_to), v.refusal);
    END IF;

    PERFORM helper.limit_waits(p_wait);
    FOR v_namespace, v_scheme IN
        SELECT * FROM (VALUES (p_namespace, p_rules.key_scheme), (p_target, p_target_scheme)) AS t (namespace, scheme)
        ORDER BY namespace COLLATE "C"
    LOOP
        v_refusal := coalesce(helper.enter_one_of(v_namespace, v_scheme), v_refusal);
    END LOOP;
    PERFORM helper.lock_subjects(
        ARRAY[p_namespace, p_target], ARRAY[p_subject.actor, p_subject.actor], ARRAY[p_subject.owner, p_target_owner]
    );

    v_reply := helper.replay(p_namespace, p_subject.actor, p_request);
    IF v_reply.outcome = 'replayed' THEN
        RETURN helper.with_arrival(v_reply);
    END IF;

    v_from := helper.owner_row(p_namespace, p_subject.owner);
    v_to := helper.owner_row(p_target, p_target_owner);
    v_reply := coalesce(v_reply, v_refusal, helper.transfer_refusal(p_subject, v_from, v_to));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := helper.choose(
        p_target, p_rules, p_subject.actor, p_target_owner, v_from,
        helper.name_on_arrival(p_wanted, v_from), p_fallback, p_screening
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    FOREACH v_bar IN ARRAY helper.bars_on(p_namespace, p_subject.owner) LOOP
        PERFORM helper.put_bar(p_target, p_target_owner, helper.name_of(v_bar), v_bar.placed_by, v_bar.reason);
    END LOOP;

    -- Both changes get the same version, one past either side's.
    v_reply := helper.write_change(
        v_from, 'moved_out', NULL, p_subject.actor, p_peer => v_to, p_state => 'moved'
    );
    v_reply.changes := v_reply.changes || (
        helper.write_change(v_to, 'moved_in', v.wanted, p_subject.actor, p_peer => v_from, p_is_chosen => v.is_chosen)
    ).changes;
    PERFORM helper.leave_holds(p_rules, p_subject, p_account, v_from, p_quota);
    PERFORM helper.use_up_claims(p_target, p_subject.actor, (v.wanted).name_key);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
