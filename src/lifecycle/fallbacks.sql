-- Choosing the name of an owner that is restored or transferred. `p_subject` has the owner's id in `p_namespace`.

-- The owner as it is before the restore or the transfer, with its bars and the rights that go with its placeholder.
CREATE TYPE helper.traveller AS (self helper.owner, rights helper.right[], comes_from name_registry.loss_place);

CREATE FUNCTION helper.traveller_at(p_namespace text, p_owner text, p_place name_registry.loss_place)
RETURNS helper.traveller LANGUAGE plpgsql STABLE AS $$
DECLARE
    o helper.owner := helper.owner_row(p_namespace, p_owner);
BEGIN
    RETURN ROW(o, helper.claims_of(o, '{barred, lost, unnamed}'), p_place)::helper.traveller;
END $$;

-- The name that the owner has. The server must look at it if there are word lists, or if it could be a disguise where it arrives.
CREATE FUNCTION helper.own_name(t helper.traveller, p_screening helper.screening) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN NOT (t.self).needs_name AND (t.self).name IS NOT NULL AND (p_screening.words IS NOT NULL OR t.comes_from <> 'this_world')
            THEN helper.screened(helper.name_of(t.self), p_screening)
        ELSE helper.name_of(t.self)
    END
$$;

CREATE FUNCTION helper.is_own_name(p_namespace text, p_self helper.owner, p_wanted helper.wanted)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (p_wanted.name = p_self.name AND helper.is_same_class(p_namespace, p_self.namespace)) IS TRUE
$$;

-- An owner that types the untagged name that it has asks for that name as it is.
CREATE FUNCTION helper.as_typed(p_namespace text, p_self helper.owner, p_wanted helper.wanted)
RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE
        WHEN p_wanted.form = 'untagged' AND helper.is_own_name(p_namespace, p_self, p_wanted) THEN helper.with_tag(p_wanted, '')
        ELSE p_wanted
    END;
END $$;

CREATE FUNCTION helper.barred_names(t helper.traveller) RETURNS helper.wanted[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT helper.as_wanted(name, name_key, look_key) FROM unnest(t.rights) WHERE kind = 'barred');
END $$;

-- Why the owner cannot have this choice of name, or null. The owner's own name is judged as a name that it has lost.
CREATE FUNCTION helper.arrival_refusal(p_namespace text, p_subject helper.subject, t helper.traveller, p_wanted helper.wanted)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_wanted helper.wanted := helper.with_own_tag(p_namespace, p_subject, p_wanted, helper.barred_names(t));
    v_rights helper.right[] := helper.rights_on(p_namespace, v_wanted);
    r        helper.right;
BEGIN
    IF helper.is_own_name(p_namespace, t.self, v_wanted) THEN
        v_rights := v_rights || helper.loss_of(t.self, p_namespace, p_subject.owner, t.comes_from);
    END IF;
    FOREACH r IN ARRAY t.rights LOOP
        CONTINUE WHEN r.kind <> 'barred';
        r.owner := p_subject.owner;
        v_rights := v_rights || helper.as_found(r, v_wanted);
    END LOOP;
    RETURN helper.judge(p_subject, v_wanted, v_rights);
END $$;

-- Whether the actor itself has made the name unavailable, by giving the name or a similar name to another owner, or by
-- having it held.
CREATE FUNCTION helper.is_own_doing(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    r helper.right;
BEGIN
    FOREACH r IN ARRAY coalesce(helper.rights_on(p_namespace, p_wanted), '{}') LOOP
        CONTINUE WHEN helper.is_own(r, p_subject) OR NOT (helper.is_hold(r.kind) OR r.kind IN ('current', 'prepared', 'shown'));
        PERFORM FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = r.owner AND (actor = p_subject.actor AND new_key = r.name_key) IS TRUE
        UNION ALL
        SELECT FROM name_registry.hold_records WHERE namespace = p_namespace AND id = r.id AND (actor = p_subject.actor) IS TRUE;
        IF FOUND OR r.actor = p_subject.actor THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;

CREATE TYPE helper.choices AS (first helper.wanted, fallback helper.wanted, refusal helper.verdict);

-- Takes a first choice and its fallback, and returns the choices that the owner may have. If it may have neither,
-- returns the refusal. If the policy refuses a name that was typed, the result is always a refusal.
CREATE FUNCTION helper.open_choices(
    p_namespace text,
    p_subject   helper.subject,
    t           helper.traveller,
    p_first     helper.wanted,
    p_fallback  helper.wanted
) RETURNS helper.choices LANGUAGE plpgsql AS $$
DECLARE
    v_first    helper.verdict;
    v_fallback helper.verdict;
BEGIN
    IF p_first.form = 'unscreened' THEN
        RETURN ROW(NULL, NULL, helper.answer('unscreened', p_unscreened_name => p_first.name))::helper.choices;
    END IF;

    p_first := helper.as_typed(p_namespace, t.self, p_first);
    p_fallback := helper.as_typed(p_namespace, t.self, p_fallback);
    v_first := CASE WHEN p_first.name IS NOT NULL THEN helper.arrival_refusal(p_namespace, p_subject, t, p_first) END;
    v_fallback := CASE WHEN p_fallback.form <> 'stem' THEN helper.arrival_refusal(p_namespace, p_subject, t, p_fallback) END;
    IF v_fallback.outcome = 'invalid' OR (v_first.outcome = 'invalid' AND NOT helper.is_own_name(p_namespace, t.self, p_first)) THEN
        RETURN ROW(NULL, NULL, helper.answer('invalid'))::helper.choices;
    END IF;

    p_first := CASE WHEN v_first.outcome IS NULL THEN p_first END;
    p_fallback := CASE WHEN v_fallback.outcome IS NULL THEN p_fallback END;
    RETURN ROW(
        p_first, p_fallback, CASE WHEN coalesce(p_first.name, p_fallback.name) IS NULL THEN coalesce(v_fallback, v_first) END
    )::helper.choices;
END $$;

CREATE TYPE helper.choice AS (wanted helper.wanted, is_chosen boolean, refusal helper.verdict);

-- Locks the choices that are available, and picks the first that is still available under the locks. A new name counts
-- as chosen, and so as a rename, unless somebody else has made the new name necessary.
CREATE FUNCTION helper.choose(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    t            helper.traveller,
    p_first      helper.wanted,
    p_fallback   helper.wanted,
    p_cooldown   interval,
    p_deadline   timestamptz
) RETURNS helper.choice LANGUAGE plpgsql AS $$
DECLARE
    v        helper.choices := helper.open_choices(p_namespace, p_subject, t, p_first, p_fallback);
    v_locks  bigint[] := helper.locks_for(v.first) || helper.locks_for(v.fallback);
    v_bars   helper.wanted[] := helper.barred_names(t);
    v_wanted helper.wanted;
    c        record;
BEGIN
    IF (v.refusal).outcome IS NULL THEN
        -- Lock these names too. The bars that a transfer brings along are new rights here, and the owner's holds will
        -- get its new id.
        IF t.comes_from <> 'this_world' THEN
            v_locks := v_locks || ARRAY(SELECT unnest(helper.locks_for(bar)) FROM unnest(v_bars) AS bar);
            FOR c IN
                SELECT name_key, look_key FROM name_registry.claims
                WHERE namespace = p_namespace AND id = ANY ((SELECT p_subject.its_holds)::uuid[]) AND kind <> 'reserved'
            LOOP
                v_locks := v_locks || helper.name_locks(c.name_key, c.look_key);
            END LOOP;
        END IF;
        PERFORM helper.lock_across(ARRAY[ROW(p_namespace, p_key_scheme, v_locks)::helper.locks_in], p_deadline);
        v := helper.open_choices(
            p_namespace, p_subject, t, helper.with_drawn_tag(p_namespace, p_subject, v.first, v_bars),
            helper.with_drawn_tag(p_namespace, p_subject, v.fallback, v_bars)
        );
    END IF;
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN ROW(NULL, false, v.refusal)::helper.choice;
    END IF;

    v_wanted := CASE WHEN (v.first).name IS NULL THEN helper.with_placeholder(p_namespace, v.fallback) ELSE v.first END;
    IF v_wanted.form = 'stem' THEN
        RETURN ROW(NULL, false, helper.judge(p_subject, v_wanted, NULL))::helper.choice;
    ELSIF v_wanted.name <> (t.self).name
        AND (p_first.name <> (t.self).name OR helper.is_own_doing(p_namespace, p_subject, helper.as_typed(p_namespace, t.self, p_first)))
    THEN
        RETURN ROW(v_wanted, v_wanted.form = 'whole', helper.cooldown_refusal(t.self, p_cooldown))::helper.choice;
    END IF;
    RETURN ROW(v_wanted, false, NULL)::helper.choice;
END $$;
