-- Who asks for a name, and what the owner itself must be like.

-- The role is 'buyer' when a name is sold to the subject, and 'import' when an imported owner brings its name along.
CREATE TYPE helper.role AS ENUM ('player', 'staff', 'buyer', 'import');

-- A null subject is someone who has no right to any name.
CREATE TYPE helper.subject AS (
    role             helper.role,
    actor            text,
    owner            text,
    -- Set if the owner is to be created.
    new_kind         text,
    expected_version bigint,
    -- The account for which the names that the owner leaves are held too.
    account          text,
    -- Why staff act, for the record.
    reason           text,
    -- For an owner that arrives: the holds that are kept for it under its other ids.
    its_holds        uuid[]
);

CREATE FUNCTION helper.as_subject(p_role helper.role, p_actor text, p_owner text)
RETURNS helper.subject LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_role, p_actor, p_owner, NULL, NULL, NULL, NULL, NULL)::helper.subject
$$;

-- An account or an owner, where either will do.
CREATE TYPE helper.party AS (account text, owner text);

CREATE TYPE helper.owner AS (
    namespace   text COLLATE "C",
    owner       text,
    -- These are null for an owner that does not exist.
    version     bigint,
    changed_at  timestamptz,
    renamed_at  timestamptz,
    state       name_registry.owner_state,
    needs_name  boolean,
    name        text,
    name_key    text,
    look_key    text,
    -- The kinds of the owner's rows in `claims`, including rows that have lapsed.
    claim_kinds name_registry.claim_kind[]
);

CREATE FUNCTION helper.owner_row(p_namespace text, p_owner text) RETURNS helper.owner LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    o           helper.owner;
BEGIN
    o.namespace := p_namespace;
    -- A new owner has no id yet. A query with a null would be planned anew on every call.
    IF p_owner IS NULL THEN
        o.claim_kinds := '{}';
        RETURN o;
    END IF;

    SELECT version, changed_at, renamed_at, state, needs_name, name, name_key, look_key
    INTO o.version, o.changed_at, o.renamed_at, o.state, o.needs_name, o.name, o.name_key, o.look_key
    FROM name_registry.owners WHERE namespace = v_namespace AND owner = p_owner;
    o.owner := p_owner;
    SELECT ARRAY(SELECT kind FROM name_registry.claims WHERE namespace = v_namespace AND owner = p_owner) INTO o.claim_kinds;
    RETURN o;
END $$;

CREATE FUNCTION helper.bearer(p_namespace text, p_name_key text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_owner text;
BEGIN
    SELECT owner INTO v_owner FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_name_key AND state = 'current';
    RETURN v_owner;
END $$;

CREATE FUNCTION helper.name_of(o helper.owner) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.as_wanted(o.name, o.name_key, o.look_key, CASE WHEN o.needs_name THEN 'placeholder'::helper.form ELSE 'whole' END)
$$;

CREATE FUNCTION helper.is_pending(o helper.owner) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT 'prepared' = ANY (o.claim_kinds)
$$;

-- An owner's calls are refused while it has a prepared claim or a notice. An import can still add a notice to such an
-- owner.
CREATE FUNCTION helper.waits_for_a_world(o helper.owner) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT o.claim_kinds && '{prepared, shown}'
$$;

-- The refusal if the owner is not in the state or at the version that the subject expects.
CREATE FUNCTION helper.owner_refusal(
    p_subject helper.subject,
    o         helper.owner,
    p_state   name_registry.owner_state DEFAULT 'current'
) RETURNS helper.verdict LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF helper.waits_for_a_world(o) THEN
        RETURN helper.answer('pending');
    ELSIF p_subject.new_kind IS NOT NULL THEN
        RETURN CASE WHEN o.version IS NOT NULL THEN helper.answer('owner_exists') END;
    ELSIF o.state IS DISTINCT FROM p_state THEN
        RETURN CASE o.state
            WHEN 'released' THEN helper.answer('released')
            WHEN 'current' THEN helper.answer('not_released')
            ELSE helper.answer('unknown_owner')
        END;
    ELSIF o.version <> p_subject.expected_version THEN
        RETURN helper.answer('stale_version', p_current_version => o.version);
    END IF;
    RETURN NULL;
END $$;

-- For a call that needs no owner to exist, and still honours the version that its subject expects.
CREATE FUNCTION helper.version_refusal(p_namespace text, p_subject helper.subject)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_version bigint;
BEGIN
    IF p_subject.expected_version IS NULL THEN
        RETURN NULL;
    END IF;
    v_version := (helper.owner_row(p_namespace, p_subject.owner)).version;
    RETURN CASE
        WHEN v_version IS NULL THEN helper.answer('unknown_owner')
        WHEN v_version <> p_subject.expected_version THEN helper.answer('stale_version', p_current_version => v_version)
    END;
END $$;

CREATE FUNCTION helper.is_reserved_by_another(o helper.owner, p_actor text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
    v_now       timestamptz := clock_timestamp();
BEGIN
    PERFORM FROM name_registry.claims
    WHERE namespace = v_namespace AND owner = o.owner
      AND (kind = 'reserved' AND ends_at > v_now AND actor IS DISTINCT FROM p_actor) IS TRUE;
    RETURN FOUND;
END $$;

-- The refusal if anyone but this actor has reserved a name for the owner.
CREATE FUNCTION helper.busy_refusal(o helper.owner, p_actor text) RETURNS helper.verdict LANGUAGE sql AS $$
    SELECT CASE WHEN 'reserved' = ANY (o.claim_kinds) AND helper.is_reserved_by_another(o, p_actor) THEN helper.answer('owner_busy') END
$$;

-- Applies whenever a player chooses a name to replace another name.
CREATE FUNCTION helper.cooldown_refusal(o helper.owner, p_cooldown interval) RETURNS helper.verdict LANGUAGE sql AS $$
    SELECT CASE WHEN o.renamed_at + p_cooldown > clock_timestamp() AND NOT o.needs_name
                THEN helper.answer('cooldown', o.renamed_at + p_cooldown) END
$$;
