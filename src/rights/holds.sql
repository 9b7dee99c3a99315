-- Placing and ending the rights that are rows of `claims`, apart from reservations.

-- How long the name that an owner leaves is held. A null length means that it is not held.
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
    p_spares    boolean DEFAULT false
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_id        uuid := gen_random_uuid();
    v_look_key  text := CASE WHEN NOT helper.goes_with_placeholder(p_kind) THEN p_name.look_key END;
    v_now       timestamptz := clock_timestamp();
BEGIN
    INSERT INTO name_registry.claims (
        namespace, id, kind, name, name_key, look_key, actor, owner, since, ends_at,
        end_is_secret, placed_by, reason, left_by, spares_bearers
    ) VALUES (
        v_namespace, v_id, p_kind, p_name.name, p_name.name_key, v_look_key, p_account, p_owner,
        v_now, p_ends_at, p_is_secret, p_placed_by, p_reason, p_left_by, p_spares
    );
    RETURN v_id;
END $$;

-- Gives an owner a bar, or a right that goes with its placeholder.
CREATE FUNCTION helper.attach_right(p_namespace text, p_owner text, r helper.right) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_id        uuid := gen_random_uuid();
BEGIN
    INSERT INTO name_registry.claims (namespace, id, kind, name, name_key, look_key, owner, since, placed_by, reason, lost_in)
    VALUES (v_namespace, v_id, r.kind, r.name, r.name_key, r.look_key, p_owner, r.since, r.placed_by, r.reason, r.lost_in);
END $$;

-- Makes the `lost` right to the name that the owner `o` has now, or keeps for a restore. The right is for the id
-- `p_owner` in `p_namespace`.
CREATE FUNCTION helper.loss_of(o helper.owner, p_namespace text, p_owner text, p_place name_registry.loss_place DEFAULT 'this_world')
RETURNS helper.right LANGUAGE plpgsql AS $$
DECLARE
    r helper.right := helper.name_as_right(p_namespace, 'lost', p_owner, helper.as_wanted(o.name, o.name_key, NULL));
BEGIN
    r.via := 'name';
    r.is_same_name := true;
    r.lost_in := p_place;
    r.since := CASE
        WHEN p_place <> 'this_world' OR o.namespace IS DISTINCT FROM p_namespace THEN NULL
        WHEN o.state = 'current' THEN clock_timestamp()
        -- An owner that was given its name while it was released, as by a merge, has never had it here.
        WHEN (helper.change_at(o.namespace, o.owner, o.version)).kind <> 'released' THEN NULL
        ELSE o.changed_at
    END;
    RETURN r;
END $$;

-- A right to a name counts only in the name's own class, because another class can make keys differently.
CREATE FUNCTION helper.is_same_class(p_one text, p_other text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT split_part(p_one, ':', -1) = split_part(p_other, ':', -1)
$$;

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
        p_placed_by => CASE WHEN p_kind IN ('blocked', 'barred', 'granted') THEN p_actor END, p_reason => p_reason,
        p_left_by => p_left_by, p_spares => p_kind = 'blocked' AND p_left_by IS NOT NULL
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

-- Places a block. Among the blocks with the same two keys and the same `spares_bearers`, only the block that ends last
-- stays. Returns the latest end of any block with those keys.
CREATE FUNCTION helper.place_block(
    p_namespace text,
    p_staff     text,
    p_name      helper.wanted,
    p_ends_at   timestamptz,
    p_reason    text,
    p_left_by   text DEFAULT NULL
) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_id     uuid := helper.place_hold(p_namespace, p_staff, 'blocked', p_name, NULL, p_ends_at, p_reason, p_left_by);
    v_spares boolean := p_left_by IS NOT NULL;
BEGIN
    SELECT id, first_value(ends_at) OVER (ORDER BY ends_at DESC) INTO v_id, p_ends_at FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name.name_key AND (kind = 'blocked' AND look_key = p_name.look_key) IS TRUE
    ORDER BY spares_bearers = v_spares DESC, ends_at DESC, id = v_id DESC;

    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name.name_key
      AND (kind = 'blocked' AND look_key = p_name.look_key AND spares_bearers = v_spares AND id <> v_id) IS TRUE;
    -- If a merge brought the block that stays, the block must now remain even if that merge is abandoned.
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
        -- Only the latest name is held. Otherwise an owner could collect names by renaming again and again.
        DELETE FROM name_registry.claims WHERE namespace = v_namespace AND owner = p_before.owner AND kind = p_kind;
    END IF;
    PERFORM helper.add_claim(
        v_namespace, p_kind, helper.name_of(p_before), p_account, p_before.owner, clock_timestamp() + p_rule.length, p_rule.is_secret
    );
END $$;

-- Deletes a claim unless it is locked. A locked claim is already being deleted, and waiting for it could deadlock.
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

-- Takes the rights on a name that has just been taken, and ends every hold and the actor's reservation. Otherwise
-- someone else's hold would count again when the owner leaves the name.
CREATE FUNCTION helper.use_up(p_rights helper.right[], p_actor text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r helper.right;
BEGIN
    FOREACH r IN ARRAY coalesce(p_rights, '{}') LOOP
        IF r.via = 'name' AND r.is_same_name AND (r.actor = p_actor OR helper.is_hold(r.kind)) THEN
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
