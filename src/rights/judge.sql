-- The judge: what the rights on a name mean for whoever asks for it. `docs/rules.md` is its table.

-- Among the rights that end by themselves, a block outranks a sale, and a sale any other hold.
CREATE FUNCTION helper.rank_of(p_kind name_registry.claim_kind) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_kind = 'blocked' THEN 3
        WHEN p_kind = 'sold' THEN 2
        WHEN p_kind = ANY ('{former, vacated, promised, unsold}') THEN 1
    END
$$;

-- Whether a right is the subject's, by its account or by its owner.
CREATE FUNCTION helper.is_own(r helper.right, p_subject helper.subject) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (
        -- A prepared claim is promised to its owner alone, so not even its actor may reuse the name.
        (r.actor = p_subject.actor AND r.kind <> 'prepared')
        OR (r.owner = p_subject.owner AND (NOT r.is_for_actor_alone OR p_subject.role IN ('staff', 'import')))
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

-- Returns null if the subject may have the name, which only under the name's locks is a yes. Otherwise it returns
-- 'invalid', 'taken', 'no_free_tag', or 'held' with the time at which the last hold ends unless that is a secret.
CREATE FUNCTION helper.judge(p_subject helper.subject, p_wanted helper.wanted, p_rights helper.right[])
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- What the subject has already: a name with both of these keys, a hold on this very spelling, or its loss.
    v_has_the_keys boolean := false;
    v_has_a_hold   boolean := false;
    v_loss         helper.right;
    r              helper.right;
    v_outcome      helper.outcome;
    v_against      helper.right[];
    v_outcomes     helper.outcome[];
BEGIN
    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        CONTINUE WHEN r.via <> 'name' OR NOT helper.is_own(r, p_subject);
        IF r.kind = 'current' THEN
            v_has_the_keys := v_has_the_keys OR (r.is_same_name AND r.look_key = p_wanted.look_key);
        ELSIF r.name = p_wanted.name THEN
            v_has_a_hold := v_has_a_hold OR helper.rank_of(r.kind) IS NOT NULL;
            v_loss := CASE WHEN r.kind = 'lost' THEN r ELSE v_loss END;
        END IF;
    END LOOP;

    IF p_wanted.form = 'invalid' OR (p_wanted.form = 'retired' AND NOT v_has_a_hold AND v_loss.id IS NULL) THEN
        RETURN helper.answer('invalid');
    END IF;

    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        v_outcome := CASE
            -- A lost name stands in nobody's way.
            WHEN r.kind = 'lost' THEN NULL
            -- A new spelling with the same keys takes nothing from anyone. It can still be a disguise.
            WHEN v_has_the_keys AND r.via IN ('part', 'name') THEN NULL
            -- A plain name that came later does not cancel the hold on this very spelling.
            WHEN v_has_a_hold AND r.via = 'reading' THEN NULL
            -- An owner that brings its name along may look like another, and outweighs a reservation.
            WHEN p_subject.role = 'import' AND (r.is_same_name IS NOT TRUE OR r.kind = 'reserved') THEN NULL
            -- A bar stops its owner alone, and staff can give the name back.
            WHEN r.kind = 'barred' THEN
                CASE WHEN r.owner = p_subject.owner AND p_subject.role IN ('player', 'buyer') THEN 'taken'::helper.outcome END
            WHEN helper.is_own(r, p_subject) THEN NULL
            -- The import of a look-alike does not cancel a hold.
            WHEN r.kind = 'current' AND NOT r.is_same_name AND helper.own_rank(p_rights, p_subject, p_wanted.name_key) > 0
                AND helper.is_old_twin(r, p_subject.owner, p_wanted.name_key, v_loss.since) THEN NULL
            -- With these there is no time at which to try again.
            WHEN r.kind IN ('current', 'reserved', 'prepared', 'awaited') OR r.ends_at IS NULL THEN 'taken'
            -- The sale will outrank a plain hold.
            WHEN p_subject.role = 'buyer' AND helper.rank_of(r.kind) = 1 THEN NULL
            -- A merge can leave a name held for two. If their holds have one rank, the first to come has the name.
            WHEN helper.rank_of(r.kind)
                > helper.own_rank(p_rights, p_subject, CASE WHEN r.via = 'name' THEN p_wanted.name_key ELSE r.name_key END)
                THEN 'held'::helper.outcome
        END;
        IF v_outcome IS NOT NULL THEN
            v_against := v_against || r;
            v_outcomes := v_outcomes || v_outcome;
        END IF;
    END LOOP;

    IF v_against IS NULL THEN
        RETURN CASE WHEN p_wanted.form = 'exhausted' THEN helper.answer('no_free_tag') END;
    END IF;
    -- The answer is about the name part before the name, and about the name before its readings.
    RETURN (
        SELECT CASE
            WHEN bool_or(outcome = 'taken') THEN helper.answer('taken')
            ELSE helper.answer('held', CASE WHEN NOT bool_or(end_is_secret) THEN max(ends_at) END)
        END
        FROM ROWS FROM (unnest(v_outcomes), unnest(v_against)) AS against (outcome)
        GROUP BY least(via, 'reading') ORDER BY least(via, 'reading') LIMIT 1
    );
END $$;

-- Finds the rights and judges them, for a caller that has no other use for them.
CREATE FUNCTION helper.name_refusal(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT helper.judge(p_subject, p_wanted, helper.rights_on(p_namespace, p_wanted))
$$;

-- Everything that can stop a creation or a rename: first the policy, then the owner, and then the judge.
CREATE FUNCTION helper.naming_refusal(
    p_subject  helper.subject,
    o          helper.owner,
    p_wanted   helper.wanted,
    p_rights   helper.right[],
    p_cooldown interval,
    p_state    name_registry.owner_state DEFAULT 'current'
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_judged  helper.verdict;
    v_refusal helper.verdict;
BEGIN
    IF p_rights IS NOT NULL OR p_wanted.form <> 'whole' THEN
        v_judged := helper.judge(p_subject, p_wanted, p_rights);
        IF v_judged.outcome = 'invalid' THEN
            RETURN v_judged;
        END IF;
    END IF;

    v_refusal := helper.owner_refusal(p_subject, o, p_state);
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN v_refusal;
    ELSIF o.name = p_wanted.name AND NOT helper.needs_tag(p_wanted.form) THEN
        RETURN helper.answer('unchanged');
    ELSIF p_cooldown IS NOT NULL THEN
        RETURN coalesce(helper.cooldown_refusal(o, p_cooldown), v_judged);
    END IF;
    RETURN v_judged;
END $$;
