-- The judge decides what the rights on a name mean for whoever asks for the name. `docs/rules.md` shows the results as
-- a table.

-- Among the rights that end by themselves, a block outranks a sale, and a sale any other hold.
CREATE FUNCTION helper.rank_of(p_kind name_registry.claim_kind) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_kind = 'blocked' THEN 3
        WHEN p_kind = 'sold' THEN 2
        WHEN helper.is_hold(p_kind) THEN 1
    END
$$;

-- Whether a right is the subject's, by its account or by its owner.
CREATE FUNCTION helper.is_own(r helper.right, p_subject helper.subject) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (
        -- A prepared claim is promised to its owner alone, so not even its actor may reuse the name.
        (r.actor = p_subject.actor AND r.kind <> 'prepared')
        OR (r.owner = p_subject.owner AND (NOT r.is_for_actor_alone OR p_subject.role IN ('staff', 'import')))
        OR r.id = ANY (p_subject.its_holds)
    ) IS TRUE
$$;

-- The rank of the subject's best hold on a name, or 0.
CREATE FUNCTION helper.own_rank(p_rights helper.right[], p_subject helper.subject, p_name_key text)
RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_rank integer := 0;
    r      helper.right;
BEGIN
    FOREACH r IN ARRAY p_rights LOOP
        IF r.name_key = p_name_key AND helper.is_own(r, p_subject) THEN
            v_rank := greatest(v_rank, helper.rank_of(r.kind));
        END IF;
    END LOOP;
    RETURN v_rank;
END $$;

-- The most serious objection of the policy that a right excuses. The right must be the subject's own, and on exactly
-- the wanted spelling.
CREATE FUNCTION helper.excuse_of(r helper.right, p_subject helper.subject) RETURNS helper.objection LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN r.kind = 'granted' THEN 'banned'::helper.objection
        WHEN r.lost_in = 'other_policy' THEN NULL
        -- The owner takes back its own name, as in a restore.
        WHEN r.kind = 'lost' OR (helper.is_left(r.kind) AND (r.owner = p_subject.owner OR r.id = ANY (p_subject.its_holds))) THEN 'reserved'
        WHEN helper.is_hold(r.kind) THEN 'spelling'
    END
$$;

-- Returns null if the subject may have the name. That answer is final only while the name is locked. Otherwise it
-- returns 'invalid', 'taken', 'held', 'pending' (while a world still shows the name), 'no_free_tag' or
-- 'no_free_placeholder'. 'held' comes with the time at which the last hold ends, unless that time is secret.
-- 'unscreened' asks the server for its objection.
CREATE FUNCTION helper.judge(p_subject helper.subject, p_wanted helper.wanted, p_rights helper.right[])
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- What the subject already has: a name with both of these keys, or a hold, a grant or a `lost` right on exactly
    -- this spelling.
    v_has_the_keys boolean := false;
    v_has_a_hold   boolean := p_subject.role IS NOT DISTINCT FROM 'buyer';
    v_is_granted   boolean := false;
    v_loss         helper.right;
    v_takes_back   boolean;
    -- The oldest of the subject's holds on the name, in any spelling.
    v_oldest_hold  helper.right;
    v_excuse       helper.objection := CASE WHEN v_has_a_hold THEN 'spelling' END;
    r              helper.right;
    v_outcome      helper.outcome;
    v_until        timestamptz;
    v_is_secret    boolean;
    v_is_shown     boolean;
BEGIN
    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        CONTINUE WHEN r.via <> 'name' OR NOT helper.is_own(r, p_subject);
        IF r.is_same_name AND helper.is_hold(r.kind) AND (v_oldest_hold.since <= r.since) IS NOT TRUE THEN
            v_oldest_hold := r;
        END IF;
        IF r.kind = 'current' THEN
            v_has_the_keys := v_has_the_keys OR (r.is_same_name AND r.look_key = p_wanted.look_key);
        ELSIF r.name = p_wanted.name THEN
            v_has_a_hold := v_has_a_hold OR helper.is_hold(r.kind);
            v_is_granted := v_is_granted OR r.kind = 'granted';
            v_loss := CASE WHEN r.kind = 'lost' THEN r ELSE v_loss END;
            v_excuse := greatest(v_excuse, helper.excuse_of(r, p_subject));
        END IF;
    END LOOP;

    IF p_wanted.objection IS NOT NULL AND (p_wanted.objection <= v_excuse) IS NOT TRUE THEN
        RETURN helper.answer('invalid');
    ELSIF p_wanted.objection = 'unscreened' THEN
        RETURN helper.answer('unscreened', p_unscreened_name => p_wanted.name);
    END IF;

    v_takes_back := (v_loss.lost_in IN ('this_world', 'merged_world')) IS TRUE;
    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        v_outcome := CASE
            WHEN helper.goes_with_placeholder(r.kind) THEN NULL
            -- A new spelling with the same keys takes nothing from anyone. It can still be a disguise.
            WHEN v_has_the_keys AND r.via IN ('part', 'name') THEN NULL
            -- An owner has not chosen a disguise if it takes its name back, or if staff have granted it the name.
            WHEN (v_takes_back OR v_is_granted) AND r.via IN ('reading', 'part_reading') THEN NULL
            -- A plain name that came later does not cancel a hold on exactly this spelling, unless the plain name is
            -- blocked, barred or sold.
            WHEN v_has_a_hold AND r.via = 'reading' AND r.kind NOT IN ('blocked', 'barred', 'sold') THEN NULL
            -- A sanction's block takes nothing from owners that had a look-alike, or the same name part with another
            -- tag.
            WHEN r.spares_bearers AND CASE r.via
                WHEN 'name' THEN v_takes_back AND NOT r.is_same_name
                WHEN 'part' THEN v_takes_back OR v_has_a_hold OR p_subject.role IN ('staff', 'import')
            END THEN NULL
            -- An imported name may be a look-alike of another name, and it wins against a reservation.
            WHEN p_subject.role = 'import' AND (r.is_same_name IS NOT TRUE OR r.kind IN ('reserved', 'shown')) THEN NULL
            -- A bar stops only its own owner, and does not apply to a name that the owner has had and lost since. Staff
            -- can give the name back.
            WHEN r.kind = 'barred' THEN
                CASE
                    WHEN r.owner = p_subject.owner AND p_subject.role IN ('player', 'buyer') AND v_loss.kind IS NULL
                        THEN 'taken'::helper.outcome
                END
            WHEN helper.is_own(r, p_subject) THEN NULL
            WHEN r.kind = 'current' AND NOT r.is_same_name AND helper.may_stand_beside(r, p_subject.owner, v_oldest_hold, v_loss) THEN NULL
            WHEN r.kind = 'shown' THEN 'pending'
            -- For these rights there is no known time at which to try again.
            WHEN r.kind IN ('current', 'reserved', 'prepared', 'awaited') OR r.ends_at IS NULL THEN 'taken'
            -- The sale will outrank a plain hold.
            WHEN p_subject.role = 'buyer' AND helper.rank_of(r.kind) = 1 THEN NULL
            -- After a merge, a name can be held for two parties. If their holds have the same rank, the first to ask
            -- gets the name.
            WHEN helper.rank_of(r.kind)
                > helper.own_rank(p_rights, p_subject, CASE WHEN r.via = 'name' THEN p_wanted.name_key ELSE r.name_key END)
                THEN 'held'::helper.outcome
        END;
        IF v_outcome = 'taken' THEN
            RETURN helper.answer('taken');
        ELSIF v_outcome = 'held' THEN
            v_until := greatest(v_until, r.ends_at);
            v_is_secret := v_is_secret OR r.end_is_secret;
        ELSIF v_outcome = 'pending' THEN
            v_is_shown := true;
        END IF;
    END LOOP;

    RETURN CASE
        WHEN v_until IS NOT NULL THEN helper.answer('held', CASE WHEN v_is_secret IS NOT TRUE THEN v_until END)
        WHEN v_is_shown THEN helper.answer('pending')
        WHEN p_wanted.form = 'exhausted' THEN helper.answer('no_free_tag')
        WHEN p_wanted.form = 'stem' THEN helper.answer('no_free_placeholder')
    END;
END $$;

-- Finds the rights and judges them, for a caller that does not need the rights themselves.
CREATE FUNCTION helper.name_refusal(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT helper.judge(p_subject, p_wanted, helper.rights_on(p_namespace, p_wanted))
$$;

-- Everything that can stop a creation or a rename. What is wrong with the name comes before what is wrong with the
-- owner, so that a first look can give the same answer.
CREATE FUNCTION helper.naming_refusal(
    p_subject  helper.subject,
    o          helper.owner,
    p_wanted   helper.wanted,
    p_rights   helper.right[],
    p_cooldown interval,
    p_state    name_registry.owner_state DEFAULT 'current'
) RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_is_unchanged boolean := o.name = p_wanted.name AND NOT helper.needs_tag(p_wanted.form);
    v_refusal      helper.verdict;
BEGIN
    IF (p_rights IS NOT NULL OR p_wanted.form <> 'whole' OR p_wanted.objection IS NOT NULL)
        AND (v_is_unchanged AND o.state = 'current') IS NOT TRUE
    THEN
        v_refusal := helper.judge(p_subject, p_wanted, p_rights);
    END IF;
    RETURN coalesce(v_refusal, helper.owner_refusal(p_subject, o, p_state), CASE
        WHEN v_is_unchanged THEN helper.answer('unchanged')
        WHEN p_cooldown IS NOT NULL THEN helper.cooldown_refusal(o, p_cooldown)
    END);
END $$;
