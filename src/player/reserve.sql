CREATE FUNCTION routine.reserve(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_wanted     helper.wanted,
    p_cooldown   interval,
    p_id         uuid,
    p_token_hash bytea,
    p_lifetime   interval,
    p_words      text,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_keys     bigint[];
    v_rights   helper.right[];
    o          helper.owner;
    v_now      timestamptz;
    v_ends_at  timestamptz;
    v_old      record;
    v_hashes   bytea[];
BEGIN
    IF v_verdict.outcome <> 'available' THEN
        IF helper.takes_writes(p_namespace, p_key_scheme) OR v_verdict.outcome IN ('invalid', 'unscreened') THEN
            RETURN v_verdict;
        END IF;
    END IF;

    v_keys := helper.locks_for(p_wanted);
    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, NULL, helper.subject_locks(p_subject.actor, p_subject.owner) || v_keys, p_deadline,
        p_watched => CASE WHEN v_verdict.outcome = 'available' THEN v_keys END, p_reserves => p_id
    );
    IF v_verdict.outcome <> 'undisturbed' THEN
        RETURN v_verdict;
    ELSIF v_verdict.outcome IS NULL THEN
        p_wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
        v_rights := helper.rights_on(p_namespace, p_wanted);
        -- Use an id that is not in the lock rows. That id would tell the commit that there are no other rights to
        -- judge.
        p_id := gen_random_uuid();
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_verdict := coalesce(helper.naming_refusal(p_subject, o, p_wanted, v_rights, p_cooldown), helper.busy_refusal(o, p_subject.actor));
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    -- The actor gives up its old reservation only now, when it is sure to get the new name.
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved'
    RETURNING name, name_key, look_key, owner, new_kind, token_hashes, ends_at INTO v_old;

    v_now := clock_timestamp();
    v_ends_at := v_now + p_lifetime;
    IF FOUND THEN
        -- Reserving the same name again does not extend the time, even in another spelling or for another owner.
        IF v_old.ends_at > v_now AND (v_old.name_key = p_wanted.name_key OR v_old.look_key = p_wanted.look_key) THEN
            v_ends_at := v_old.ends_at;
            -- After a double click or a lost reply, the latest tokens all work.
            IF (v_old.name, v_old.owner, v_old.new_kind) IS NOT DISTINCT FROM (p_wanted.name, p_subject.owner, p_subject.new_kind) THEN
                v_hashes := v_old.token_hashes[:3];
            END IF;
        END IF;
    END IF;

    INSERT INTO name_registry.claims (
        namespace, id, kind, name, name_key, look_key, actor, owner, new_kind, token_hashes, since, ends_at, words
    ) VALUES (
        p_namespace, p_id, 'reserved', p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_subject.actor, p_subject.owner, p_subject.new_kind, p_token_hash || v_hashes, v_now, v_ends_at, p_words
    );
    RETURN helper.answer('applied', p_name => p_wanted.name, p_ends_at => v_ends_at);
END $$;
