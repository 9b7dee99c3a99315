-- Placing and ending the rights that are rows of `claims`, apart from reservations.

-- How long the name that an owner leaves is held. A null length is no hold.
CREATE TYPE helper.hold_rule AS (length interval, is_secret boolean);

-- Returns the claim's id.
CREATE FUNCTION helper.add_claim(
    p_namespace text,
    p_kind      name_registry.claim_kind,
    p_name      helper.wanted,
    p_account   text,
    p_owner     text,
    p_ends_at   timestamptz,
    p_is_secret boolean DEFAULT false,
    p_placed_by text DEFAULT NULL,
    p_reason    text DEFAULT NULL,
    p_left_by   text DEFAULT NULL,
    p_since     timestamptz DEFAULT clock_timestamp()
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_id        uuid := gen_random_uuid();
    v_look_key  text := CASE WHEN p_kind <> 'lost' THEN p_name.look_key END;
BEGIN
    INSERT INTO name_registry.claims (
        namespace, id, kind, name, name_key, look_key, actor, owner, since, ends_at, end_is_secret, placed_by, reason, left_by
    ) VALUES (
        v_namespace, v_id, p_kind, p_name.name, p_name.name_key, v_look_key, p_account, p_owner,
        p_since, p_ends_at, p_is_secret, p_placed_by, p_reason, p_left_by
    );
    RETURN v_id;
END $$;

-- `add_claim`, for a hold that a call asked for. The record of its placing has the claim's id.
CREATE FUNCTION helper.place_hold(
    p_namespace text,
    p_actor     text,
    p_kind      name_registry.claim_kind,
    p_name      helper.wanted,
    p_party     helper.party,
    p_ends_at   timestamptz,
    p_reason    text DEFAULT NULL,
    p_left_by   text DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
    v_id  uuid := helper.add_claim(
        p_namespace, p_kind, p_name, p_party.account, p_party.owner, p_ends_at,
        p_placed_by => CASE WHEN p_kind IN ('blocked', 'barred') THEN p_actor END, p_reason => p_reason, p_left_by => p_left_by
    );
    v_kind text := p_kind;
BEGIN
    INSERT INTO name_registry.hold_records (
        namespace, recorded_at, id, is_lift, kind, name, name_key, account, owner, left_by, ends_at, actor, reason
    ) VALUES (
        p_namespace, v_now, v_id, false, v_kind, p_name.name, p_name.name_key,
        p_party.account, p_party.owner, p_left_by, p_ends_at, p_actor, p_reason
    );
    RETURN v_id;
END $$;

-- Of the blocks on one spelling's keys, the one that ends last stays. Returns its end.
CREATE FUNCTION helper.place_block(
    p_namespace text,
    p_staff     text,
    p_name      helper.wanted,
    p_ends_at   timestamptz,
    p_reason    text,
    p_left_by   text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_id uuid := helper.place_hold(p_namespace, p_staff, 'blocked', p_name, NULL, p_ends_at, p_reason, p_left_by);
BEGIN
    SELECT id, ends_at INTO v_id, p_ends_at FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name.name_key AND (kind = 'blocked' AND look_key = p_name.look_key) IS TRUE
    ORDER BY ends_at DESC, id = v_id DESC;

    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name.name_key
      AND (kind = 'blocked' AND look_key = p_name.look_key AND id <> v_id) IS TRUE;
    -- It must now outlast a merge that brought it and is abandoned.
    UPDATE name_registry.claims SET copied_by = NULL
    WHERE namespace = p_namespace AND name_key = p_name.name_key AND (id = v_id AND copied_by IS NOT NULL) IS TRUE;
    RETURN p_ends_at;
END $$;

-- Keeps the name that an owner has just left, if the rule says so.
CREATE FUNCTION helper.hold_old_name(
    p_before  helper.owner,
    p_kind    name_registry.claim_kind,
    p_rule    helper.hold_rule,
    p_account text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
BEGIN
    IF p_rule.length IS NULL OR p_before.needs_name THEN
        RETURN;
    ELSIF p_kind = ANY (p_before.claim_kinds) THEN
        -- Only the latest, or renaming again and again would hoard names.
        DELETE FROM name_registry.claims WHERE namespace = v_namespace AND owner = p_before.owner AND kind = p_kind;
    END IF;
    PERFORM helper.add_claim(
        v_namespace, p_kind, helper.name_of(p_before), p_account, p_before.owner, clock_timestamp() + p_rule.length, p_rule.is_secret
    );
END $$;

-- Deletes a claim unless it is locked. Then it is being deleted already, and waiting for it could deadlock.
CREATE FUNCTION helper.drop_claim(p_namespace text, p_name_key text, p_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND name_key = p_name_key AND (id = p_id) IS TRUE
    FOR UPDATE SKIP LOCKED;
    IF FOUND THEN
        DELETE FROM name_registry.claims WHERE namespace = v_namespace AND name_key = p_name_key AND (id = p_id) IS TRUE;
    END IF;
END $$;

-- Of the rights on a name that has just been taken, uses up the actor's own and ends the name's sale.
CREATE FUNCTION helper.use_up(p_rights helper.right[], p_actor text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r helper.right;
BEGIN
    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        IF r.via = 'name' AND r.is_same_name AND (r.actor = p_actor OR r.kind IN ('sold', 'unsold')) THEN
            PERFORM helper.drop_claim(r.namespace, r.name_key, r.id);
        END IF;
    END LOOP;
END $$;

-- An owner's claims of some kinds, lapsed ones included.
CREATE FUNCTION helper.claims_of(o helper.owner, p_kinds name_registry.claim_kind[])
RETURNS helper.right[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
    v_rights    helper.right[] := '{}';
    c           name_registry.claims;
BEGIN
    IF o.claim_kinds && p_kinds THEN
        FOR c IN SELECT * FROM name_registry.claims WHERE namespace = v_namespace AND owner = o.owner AND kind = ANY (p_kinds) LOOP
            v_rights := v_rights || helper.claim_as_right(c);
        END LOOP;
    END IF;
    RETURN v_rights;
END $$;

CREATE TYPE helper.hold_record AS (
    id          uuid,
    recorded_at timestamptz,
    namespace   text COLLATE "C",
    action      text,
    kind        text,
    name        text,
    account     text,
    owner       text,
    ends_at     timestamptz,
    actor       text,
    reason      text
);

CREATE FUNCTION helper.as_hold_record(r name_registry.hold_records) RETURNS helper.hold_record LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        r.id, r.recorded_at, r.namespace, CASE WHEN r.is_lift THEN 'lifted' ELSE 'placed' END, r.kind,
        r.name, r.account, r.owner, r.ends_at, r.actor, r.reason
    )::helper.hold_record
$$;
