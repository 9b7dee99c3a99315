-- The name of an owner that is restored or transferred. `p_self` is the owner as it is before that, and
-- `p_subject` has its id in the namespace.

-- The owners that looked like a released owner while it had its name, and that have not changed since.
-- Undoing the release takes nothing from them.
CREATE FUNCTION helper.twins_at_release(o helper.owner) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    -- An owner that was given its name while it was released, as by a merge, has never had it here.
    IF (helper.change_at(o.namespace, o.owner, o.version)).kind <> 'released' THEN
        RETURN NULL;
    END IF;
    RETURN helper.twins_before(o.namespace, helper.name_of(o), o.changed_at);
END $$;

-- What keeps the owner from one of its choices.
CREATE FUNCTION helper.arrival_refusal(
    p_namespace text,
    p_subject   helper.subject,
    p_self      helper.owner,
    p_wanted    helper.wanted,
    p_screening helper.screening
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_is_own_name boolean := p_wanted.name = p_self.name AND p_wanted.form = 'whole';
    v_refusal     helper.verdict;
    v_rights      helper.right[];
BEGIN
    IF v_is_own_name THEN
        -- An owner that keeps its name has chosen no disguise.
        p_wanted.readings := NULL;
    END IF;
    -- Bars move with their owner.
    IF 'barred' = ANY (p_self.claim_kinds) THEN
        v_refusal := helper.judge(
            helper.as_subject('player', NULL, p_self.owner), p_wanted,
            ARRAY(SELECT r FROM unnest(helper.rights_on(p_self.namespace, p_wanted)) AS r WHERE kind = 'barred')
        );
    END IF;
    v_refusal := coalesce(v_refusal, CASE WHEN v_is_own_name THEN helper.screening_refusal(p_screening, p_wanted.name) END);
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN v_refusal;
    END IF;

    v_rights := helper.rights_on(p_namespace, p_wanted);
    IF v_is_own_name AND p_self.state = 'released' AND v_rights IS NOT NULL THEN
        v_rights := helper.overlooking(v_rights, helper.twins_at_release(p_self));
    END IF;
    RETURN helper.judge(p_subject, p_wanted, v_rights);
END $$;

-- Whether the actor has closed the name itself, by giving it or a look-alike to another owner.
CREATE FUNCTION helper.is_own_doing(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    r helper.right;
BEGIN
    FOREACH r IN ARRAY coalesce(helper.rights_on_keys(p_namespace, 'name', p_wanted.name_key, p_wanted.look_key), '{}') LOOP
        CONTINUE WHEN r.owner IS NULL OR r.owner = p_subject.owner OR r.kind IN ('barred', 'reserved', 'lost');
        PERFORM FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = r.owner AND (actor = p_subject.actor AND new_key = r.name_key) IS TRUE;
        IF FOUND OR (r.kind = 'prepared' AND r.actor = p_subject.actor) THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;

CREATE TYPE helper.choices AS (first helper.wanted, fallback helper.wanted, refusal helper.verdict);

-- Of a first choice and its fallback, those that the owner may have, or the refusal if it may have neither.
CREATE FUNCTION helper.open_choices(
    p_namespace text,
    p_subject   helper.subject,
    p_self      helper.owner,
    p_first     helper.wanted,
    p_fallback  helper.wanted,
    p_screening helper.screening
) RETURNS helper.choices LANGUAGE plpgsql AS $$
DECLARE
    v_refusal helper.verdict;
BEGIN
    IF 'invalid' IN (p_first.form, p_fallback.form) THEN
        RETURN ROW(NULL, NULL, helper.answer('invalid'))::helper.choices;
    END IF;

    IF p_first.name IS NOT NULL THEN
        v_refusal := helper.arrival_refusal(p_namespace, p_subject, p_self, p_first, p_screening);
        IF v_refusal.outcome = 'unscreened' THEN
            RETURN ROW(NULL, NULL, v_refusal)::helper.choices;
        END IF;
        p_first := CASE WHEN v_refusal.outcome IS NULL THEN p_first END;
    END IF;
    -- The server has parsed a fallback, and so has screened it.
    IF p_fallback.form <> 'stem' THEN
        v_refusal := helper.arrival_refusal(p_namespace, p_subject, p_self, p_fallback, NULL);
        p_fallback := CASE WHEN v_refusal.outcome IS NULL THEN p_fallback END;
    END IF;
    RETURN ROW(p_first, p_fallback, CASE WHEN coalesce(p_first.name, p_fallback.name) IS NULL THEN v_refusal END)::helper.choices;
END $$;

CREATE TYPE helper.choice AS (wanted helper.wanted, is_chosen boolean, refusal helper.verdict);

-- Locks the choices that are open, and picks the first that still is. A new name counts as chosen,
-- and so as a rename, unless somebody else has made it necessary.
CREATE FUNCTION helper.choose(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_self       helper.owner,
    p_first      helper.wanted,
    p_fallback   helper.wanted,
    p_cooldown   interval,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.choice LANGUAGE plpgsql AS $$
DECLARE
    v        helper.choices := helper.open_choices(p_namespace, p_subject, p_self, p_first, p_fallback, p_screening);
    v_locks  bigint[] := helper.locks_for(v.first) || helper.locks_for(v.fallback);
    v_wanted helper.wanted;
    v_bar    helper.right;
BEGIN
    IF (v.refusal).outcome IS NULL THEN
        -- The bars that a transfer brings along are new rights here.
        IF p_self.namespace <> p_namespace THEN
            FOREACH v_bar IN ARRAY helper.claims_of(p_self, '{barred}') LOOP
                v_locks := v_locks || helper.name_locks(v_bar.name_key, v_bar.look_key);
            END LOOP;
        END IF;
        PERFORM helper.lock_across(ARRAY[ROW(p_namespace, p_key_scheme, v_locks)::helper.locks_in], p_deadline);
        v := helper.open_choices(
            p_namespace, p_subject, p_self, helper.with_drawn_tag(p_namespace, p_subject, v.first),
            helper.with_drawn_tag(p_namespace, p_subject, v.fallback), p_screening
        );
    END IF;
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN ROW(NULL, false, v.refusal)::helper.choice;
    END IF;

    v_wanted := CASE WHEN (v.first).name IS NULL THEN helper.with_placeholder(p_namespace, v.fallback) ELSE v.first END;
    IF v_wanted.name <> p_self.name AND (p_first.name <> p_self.name OR helper.is_own_doing(p_namespace, p_subject, p_first)) THEN
        RETURN ROW(v_wanted, v_wanted.form = 'whole', helper.cooldown_refusal(p_self, p_cooldown))::helper.choice;
    END IF;
    RETURN ROW(v_wanted, false, NULL)::helper.choice;
END $$;
