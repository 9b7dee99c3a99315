-- The two ends of a transfer, which can be in one database or in two.

-- The owner's id and its choices of name in the target. If the owner is to keep its name, `wanted` has no name.
CREATE TYPE helper.arrival_terms AS (
    owner      text,
    wanted     helper.wanted,
    fallback   helper.wanted,
    stem       helper.wanted,
    cooldown   interval,
    comes_from name_registry.loss_place
);

CREATE FUNCTION helper.first_choice(p_target text, p_terms helper.arrival_terms, t helper.traveller, p_screening helper.screening)
RETURNS helper.wanted LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE
        WHEN (p_terms.wanted).name IS NOT NULL THEN p_terms.wanted
        -- The placeholder that the owner has may be too long for the target's policy, so it gets a new placeholder.
        WHEN (t.self).needs_name AND t.comes_from = 'other_policy' THEN helper.with_placeholder(p_target, p_terms.stem)
        ELSE helper.own_name(t, p_screening)
    END;
END $$;

-- Why an owner cannot have an id. `p_known` is any id that it has had in this database.
CREATE FUNCTION helper.id_refusal(p_to helper.owner, p_known helper.peer) RETURNS helper.verdict LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE
        WHEN helper.is_pending(p_to) THEN helper.answer('pending')
        WHEN p_to.version IS NOT NULL AND NOT helper.is_coming_back(p_known, p_to) THEN helper.answer('owner_exists')
    END;
END $$;

CREATE FUNCTION helper.move_out(
    p_subject    helper.subject,
    p_from       helper.owner,
    p_to         helper.owner,
    p_hold       helper.hold_rule,
    p_quota      integer,
    p_generation uuid DEFAULT NULL
) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    v_change helper.change := helper.write_change(
        p_from, 'moved_out', NULL, p_subject.actor, p_subject.reason, p_peer => p_to, p_generation => p_generation, p_state => 'moved'
    );
BEGIN
    PERFORM helper.leave_holds(p_subject, p_from, p_hold, p_quota);
    RETURN v_change;
END $$;

-- Gives the owner the name that was chosen for it, and the rights that it brings along.
CREATE FUNCTION helper.move_in(
    p_subject    helper.subject,
    t            helper.traveller,
    p_to         helper.owner,
    v            helper.choice,
    p_cooldown   interval,
    p_generation uuid DEFAULT NULL
) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    v_target text COLLATE "C" := p_to.namespace;
    v_change helper.change := helper.write_change(
        p_to, 'moved_in', v.wanted, p_subject.actor, p_subject.reason,
        p_peer => t.self, p_generation => p_generation, p_is_chosen => v.is_chosen
    );
    r        helper.right;
BEGIN
    IF NOT (t.self).needs_name THEN
        t.rights := t.rights || helper.loss_of(t.self, v_target, p_to.owner, t.comes_from);
    END IF;
    FOREACH r IN ARRAY t.rights LOOP
        CONTINUE WHEN helper.goes_with_placeholder(r.kind) AND NOT v_change.needs_name;
        IF r.kind = 'lost' THEN
            CONTINUE WHEN NOT helper.is_same_class((t.self).namespace, v_target);
            r.since := NULL;
            r.lost_in := greatest(r.lost_in, t.comes_from);
        END IF;
        PERFORM helper.attach_right(v_target, p_to.owner, r);
    END LOOP;

    PERFORM helper.link_holds(v_target, p_to.owner, p_subject.its_holds);
    PERFORM helper.use_up(helper.rights_on_keys(v_target, 'name', (v.wanted).name_key, NULL), p_subject.actor);
    IF v.is_chosen THEN
        PERFORM helper.outlast_cooldown(t.self, v_change, p_cooldown);
    END IF;
    RETURN v_change;
END $$;
