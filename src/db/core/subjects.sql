-- The owner's row, or for an owner that does not exist one that has only its key.
CREATE OR REPLACE FUNCTION helper.owner_row(p_namespace text, p_owner text)
RETURNS name_registry.owners LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.owners;
BEGIN
    SELECT * INTO v FROM name_registry.owners WHERE namespace = p_namespace AND owner = p_owner;
    IF NOT FOUND THEN
        v.namespace := p_namespace;
        v.owner := p_owner;
    END IF;
    RETURN v;
END $$;

CREATE OR REPLACE FUNCTION helper.is_pending(p_namespace text, p_owner text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_owner AND kind = 'prepared';
    RETURN FOUND;
END $$;

-- Whether anyone but this actor has reserved a name for the owner.
CREATE OR REPLACE FUNCTION helper.busy_refusal(p_namespace text, p_actor text, p_owner text, p_now timestamptz)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    -- IS TRUE hides these conditions from the planner, which could pick their index for the owner's.
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_owner
      AND (kind = 'reserved' AND ends_at > p_now AND actor IS DISTINCT FROM p_actor) IS TRUE;
    RETURN CASE WHEN FOUND THEN helper.answer('owner_busy') END;
END $$;

-- Most owners have none, which one look settles for every kind.
CREATE OR REPLACE FUNCTION helper.has_claims(p_namespace text, p_owner text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_owner;
    RETURN FOUND;
END $$;

-- How the owner differs from what the subject says it is, if it does.
CREATE OR REPLACE FUNCTION helper.subject_refusal(
    p_subject        name_registry.subject,
    p_owner          name_registry.owners,
    p_state          name_registry.owner_state DEFAULT 'current',
    -- False where the caller knows that the owner has no prepared claim.
    p_may_be_pending boolean DEFAULT true
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    IF p_may_be_pending AND helper.is_pending(p_owner.namespace, p_owner.owner) THEN
        RETURN helper.answer('pending');
    ELSIF p_subject.new_kind IS NOT NULL THEN
        RETURN CASE WHEN p_owner.version IS NOT NULL THEN helper.answer('owner_exists') END;
    ELSIF p_owner.state IS DISTINCT FROM p_state THEN
        RETURN helper.answer(
            CASE p_owner.state WHEN 'released' THEN 'released'
                               WHEN 'current' THEN 'not_released'
                               ELSE 'unknown_owner' END
        );
    ELSIF p_owner.version <> p_subject.expected_version THEN
        RETURN helper.answer('stale_version', p_numbers => ARRAY[p_owner.version]);
    END IF;
    RETURN NULL;
END $$;

-- For every name that a player chooses in place of another.
CREATE OR REPLACE FUNCTION helper.cooldown_refusal(
    p_rules name_registry.rules,
    p_owner name_registry.owners,
    p_now   timestamptz
) RETURNS name_registry.reply LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_owner.renamed_at + p_rules.cooldown > p_now AND NOT p_owner.needs_name
                THEN helper.answer('cooldown', p_owner.renamed_at + p_rules.cooldown) END
$$;

-- Everything that can stop a creation or a rename. Only with the name locked does a null mean yes.
CREATE OR REPLACE FUNCTION helper.naming_refusal(
    p_rules          name_registry.rules,
    p_subject        name_registry.subject,
    p_owner          name_registry.owners,
    p_wanted         name_registry.wanted,
    p_now            timestamptz,
    p_seeker         text DEFAULT 'player',
    p_ignored        text[] DEFAULT '{}',
    -- Staff can also change the name that a released owner would come back with.
    p_state          name_registry.owner_state DEFAULT 'current',
    p_may_be_pending boolean DEFAULT true
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := helper.subject_refusal(p_subject, p_owner, p_state, p_may_be_pending);
BEGIN
    IF p_wanted.form = 'invalid' THEN
        RETURN helper.answer('invalid');
    ELSIF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    ELSIF p_owner.name_key = p_wanted.name_key OR p_rules.cooldown IS NOT NULL THEN
        v_reply := CASE
            WHEN p_owner.name = p_wanted.name AND NOT helper.needs_tag(p_wanted.form) THEN helper.answer('unchanged')
            WHEN p_seeker = 'player' THEN helper.cooldown_refusal(p_rules, p_owner, p_now)
        END;
        IF v_reply.outcome IS NOT NULL THEN
            RETURN v_reply;
        ELSIF p_owner.name_key = p_wanted.name_key AND p_owner.look_key = p_wanted.look_key AND p_state = 'current'
            AND NOT helper.needs_tag(p_wanted.form)
        THEN
            -- Keeping both keys takes nothing from anyone, not even from an imported twin. It can still make
            -- a disguise, as from Admln to ADMlN.
            RETURN helper.disguise_refusal(p_owner.namespace, p_subject.actor, p_owner.owner, p_wanted, p_now);
        END IF;
    END IF;
    RETURN helper.obstacle(p_owner.namespace, p_subject.actor, p_owner.owner, p_wanted, p_now, p_seeker, p_ignored);
END $$;
