-- The name of an owner that is restored or transferred. `p_self` is the owner as it is before that,
-- and `p_owner` its id in the namespace.

-- The owners that looked like a released owner while it bore its name, and that have not changed
-- since. Undoing the release takes nothing from them.
CREATE OR REPLACE FUNCTION helper.old_twins(o name_registry.owners) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
BEGIN
    -- An owner that was given its name while it was released, as by a merge, has never borne it here.
    PERFORM FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = o.owner AND version = o.version AND kind <> 'released';
    IF FOUND THEN
        RETURN '{}';
    END IF;
    RETURN helper.twins_before(v_namespace, helper.name_of(o), o.changed_at);
END $$;

-- What keeps the owner from one of its choices.
CREATE OR REPLACE FUNCTION helper.arrival_refusal(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_self      name_registry.owners,
    p_wanted    name_registry.wanted,
    p_screening name_registry.screening
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_is_own_name boolean :=
        p_wanted.name = p_self.name AND helper.is_exact(p_wanted.form) AND NOT helper.needs_tag(p_wanted.form);
    v_part        name_registry.wanted := helper.part_of(p_wanted);
    v_bars        name_registry.claims[] := helper.bars_on(p_self.namespace, p_self.owner);
BEGIN
    IF v_is_own_name THEN
        -- An owner that keeps its name has chosen no disguise.
        p_wanted.form := 'exact';
    END IF;

    -- Bars move with their owner.
    PERFORM FROM unnest(v_bars)
    WHERE name_key IN (p_wanted.name_key, v_part.name_key) OR look_key IN (p_wanted.look_key, v_part.look_key)
       OR name_key IN (SELECT name_key FROM unnest(helper.readings_in_use(p_self.namespace, p_wanted)));
    RETURN coalesce(
        CASE WHEN FOUND THEN helper.answer('taken') END,
        CASE WHEN v_is_own_name THEN helper.screening_refusal(p_screening, p_wanted.name) END,
        helper.obstacle(
            p_namespace, p_actor, p_owner, p_wanted, clock_timestamp(),
            p_ignored => CASE WHEN v_is_own_name AND p_self.state = 'released' THEN helper.old_twins(p_self) ELSE '{}' END
        )
    );
END $$;

-- Whether the actor has closed the name itself, by giving it or a look-alike to another owner.
CREATE OR REPLACE FUNCTION helper.is_own_doing(p_namespace text, p_actor text, p_owner text, p_wanted name_registry.wanted)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.claim;
BEGIN
    FOREACH c IN ARRAY helper.claims_on(p_namespace, p_wanted) LOOP
        CONTINUE WHEN c.owner IS NULL OR c.owner = p_owner OR c.kind IN ('barred', 'reserved');
        PERFORM FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = c.owner AND (actor = p_actor AND new_key = c.name_key) IS TRUE;
        IF FOUND OR (c.kind = 'prepared' AND c.actor = p_actor) THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;

-- Of a first choice and its fallback, those that the owner may have, or the refusal if it may have
-- neither.
CREATE OR REPLACE FUNCTION helper.open_choices(
    p_namespace    text,
    p_actor        text,
    p_owner        text,
    p_self         name_registry.owners,
    INOUT first    name_registry.wanted,
    INOUT fallback name_registry.wanted,
    p_screening    name_registry.screening,
    OUT refusal    name_registry.reply
) LANGUAGE plpgsql AS $$
BEGIN
    IF 'invalid' IN (first.form, fallback.form) THEN
        refusal := helper.answer('invalid');
        RETURN;
    END IF;

    IF first.name IS NOT NULL THEN
        refusal := helper.arrival_refusal(p_namespace, p_actor, p_owner, p_self, first, p_screening);
        IF refusal.outcome = 'unscreened' THEN
            RETURN;
        END IF;
        first := CASE WHEN refusal.outcome IS NULL THEN first END;
    END IF;
    -- The server has parsed a fallback, and so has screened it.
    IF helper.is_exact(fallback.form) THEN
        refusal := helper.arrival_refusal(p_namespace, p_actor, p_owner, p_self, fallback, NULL);
        fallback := CASE WHEN refusal.outcome IS NULL THEN fallback END;
    END IF;
    refusal := CASE WHEN coalesce(first.name, fallback.name) IS NULL THEN refusal END;
END $$;

-- Locks the choices that are open, and picks the first that still is. A new name counts as chosen,
-- and so as a rename, unless somebody else has made it necessary.
CREATE OR REPLACE FUNCTION helper.choose(
    p_namespace   text,
    p_rules       name_registry.rules,
    p_actor       text,
    p_owner       text,
    p_self        name_registry.owners,
    p_first       name_registry.wanted,
    p_fallback    name_registry.wanted,
    p_screening   name_registry.screening,
    OUT wanted    name_registry.wanted,
    OUT is_chosen boolean,
    OUT refusal   name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v_subject name_registry.subject := ROW(p_actor, p_owner, NULL::text, NULL::bigint);
    v         record;
BEGIN
    v := helper.open_choices(p_namespace, p_actor, p_owner, p_self, p_first, p_fallback, p_screening);
    IF (v.refusal).outcome IS NULL THEN
        PERFORM helper.lock_names(ARRAY[p_namespace, p_namespace], ARRAY[v.first, v.fallback]);
        v := helper.open_choices(
            p_namespace, p_actor, p_owner, p_self,
            helper.tagged(p_namespace, v_subject, v.first), helper.tagged(p_namespace, v_subject, v.fallback), p_screening
        );
    END IF;
    refusal := v.refusal;
    IF refusal.outcome IS NOT NULL THEN
        RETURN;
    END IF;

    wanted := CASE WHEN (v.first).name IS NULL THEN helper.complete(p_namespace, v.fallback) ELSE v.first END;
    IF wanted.name <> p_self.name
        AND (p_first.name <> p_self.name OR helper.is_own_doing(p_namespace, p_actor, p_owner, p_first))
    THEN
        refusal := helper.cooldown_refusal(p_rules, p_self, clock_timestamp());
        is_chosen := helper.is_exact(wanted.form);
    END IF;
END $$;
