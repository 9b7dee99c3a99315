CREATE OR REPLACE FUNCTION helper.is_live(
    p_kind    name_registry.claim_kind,
    p_ends_at timestamptz,
    p_now     timestamptz
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'prepared' OR p_ends_at IS NULL OR p_ends_at > p_now
$$;

-- Whether an import or a merge gave the owner this name, at that version if one is given.
CREATE OR REPLACE FUNCTION helper.was_imported(
    p_namespace text,
    p_owner     text,
    p_name_key  text,
    p_version   bigint DEFAULT NULL
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- IS TRUE hides these conditions from the planner, which could pick their index for the owner's.
    PERFORM FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = p_owner
      AND (kind IN ('imported', 'merged') AND new_key = p_name_key AND version = coalesce(p_version, version)) IS TRUE;
    RETURN FOUND;
END $$;

-- Whether a look-alike may stand beside a held name that is taken again. It may if an import put it there
-- or if it was there before the host took the name away, but not if the holder could have made it.
CREATE OR REPLACE FUNCTION helper.is_old_twin(p_namespace text, p_twin text, p_owner text, p_wanted name_registry.wanted)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    t name_registry.owners := helper.owner_row(p_namespace, p_twin);
    o name_registry.owners := helper.owner_row(p_namespace, p_owner);
BEGIN
    RETURN helper.was_imported(p_namespace, p_twin, t.name_key, t.version)
        OR (helper.was_imported(p_namespace, p_twin, t.name_key) AND helper.was_imported(p_namespace, p_owner, p_wanted.name_key))
        OR (t.changed_at < o.changed_at AND helper.lost_name(o) = p_wanted.name) IS TRUE;
END $$;

-- Whether an import that is being applied is still to give another owner this name or a look-alike.
CREATE OR REPLACE FUNCTION helper.is_awaited(p_namespace text, p_owner text, p_wanted name_registry.wanted)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    j name_registry.imports;
BEGIN
    SELECT * INTO j FROM name_registry.imports
    WHERE namespace = p_namespace AND (stage = 'applying' OR (stage = 'planned' AND has_begun));
    IF NOT FOUND THEN
        RETURN false;
    END IF;

    PERFORM FROM (
        SELECT * FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = j.job AND target_is_live
          AND coalesce(new_name_key, name_key) = p_wanted.name_key
        UNION ALL
        SELECT * FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = j.job AND target_is_live
          AND coalesce(new_look_key, look_key) = p_wanted.look_key
        OFFSET 0
    ) AS planned
    WHERE owner IS DISTINCT FROM p_owner AND origin <> 'released' AND CASE
        WHEN decision = 'rename' THEN fate = 'replace' AND position > j.settled_through
        ELSE 'keep' IN (fate, decision) AND origin <> 'incumbent' AND given_name IS NULL
    END;
    RETURN FOUND;
END $$;

-- Most names meet no row but the actor's own reservation, and this is the cheapest way to learn it. It is
-- one statement, like that of `key_obstacle`, because a name can pass between the tables meanwhile.
CREATE OR REPLACE FUNCTION helper.is_contested(p_namespace text, p_actor text, p_name_key text, p_look_key text)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.owners WHERE namespace = p_namespace AND name_key = p_name_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.owners WHERE namespace = p_namespace AND look_key = p_look_key AND state = 'current'
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name_key AND (actor IS DISTINCT FROM p_actor OR kind <> 'reserved')
    UNION ALL SELECT FROM name_registry.claims
    WHERE namespace = p_namespace AND look_key = p_look_key AND (actor IS DISTINCT FROM p_actor OR kind <> 'reserved')
    UNION ALL SELECT FROM name_registry.imports WHERE namespace = p_namespace AND stage <> 'done';
    RETURN FOUND;
END $$;

-- What keeps this actor and owner from the name, on either key: 'taken', or 'held' with the time
-- at which the last hold ends unless that is a secret.
CREATE OR REPLACE FUNCTION helper.key_obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz,
    p_seeker    text,
    p_ignored   text[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    r               record;
    v_is_same_name  boolean;
    v_is_for_actor  boolean;
    v_is_for_owner  boolean;
    -- A block outranks a sale, which outranks any other hold.
    v_rank          integer;
    v_own_rank      integer := 0;
    v_rank_against  integer := 0;
    v_until         timestamptz;
    v_end_is_secret boolean := false;
BEGIN
    IF NOT helper.is_contested(p_namespace, p_actor, p_wanted.name_key, p_wanted.look_key) THEN
        RETURN NULL;
    ELSIF p_seeker <> 'import' AND p_wanted.form <> 'part' AND helper.is_awaited(p_namespace, p_owner, p_wanted) THEN
        RETURN helper.answer('taken');
    END IF;

    -- The claims come first, because the subject's own hold decides what a look-alike counts for.
    FOR r IN
        SELECT helper.label(kind, owner, world) AS kind, owner, actor, name_key, ends_at, end_is_secret,
               helper.is_for_its_owner(kind, world) AS is_for_its_owner, 1 AS turn
        FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND helper.is_live(kind, ends_at, p_now)
        UNION ALL
        SELECT helper.label(kind, owner, world), owner, actor, name_key, ends_at, end_is_secret,
               helper.is_for_its_owner(kind, world), 1
        FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND helper.is_live(kind, ends_at, p_now)
        UNION ALL
        SELECT 'borne', owner, NULL, name_key, NULL, false, true, 2
        FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION ALL
        SELECT 'borne', owner, NULL, name_key, NULL, false, true, 2
        FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        ORDER BY turn
    LOOP
        CONTINUE WHEN p_wanted.form = 'part' AND r.kind NOT IN ('blocked', 'barred');
        v_is_same_name := r.name_key = p_wanted.name_key;
        v_rank := CASE WHEN r.kind = 'blocked' THEN 3 WHEN r.kind = 'sold' THEN 2
                       WHEN r.kind IN ('former', 'vacated', 'promised', 'unsold') THEN 1 END;
        -- A prepared claim is promised to its owner alone, so not even its actor may reuse the name.
        v_is_for_actor := coalesce(r.actor = p_actor, false) AND r.kind <> 'prepared';
        v_is_for_owner := coalesce(r.owner = p_owner, false) AND (r.is_for_its_owner OR p_seeker = 'staff');

        IF r.kind = 'barred' THEN
            -- A bar stops its owner alone, and staff can give the name back.
            CONTINUE WHEN NOT v_is_for_owner OR p_seeker = 'staff';
            RETURN helper.answer('taken');
        ELSIF v_is_for_actor OR v_is_for_owner THEN
            v_own_rank := greatest(v_own_rank, CASE WHEN v_is_same_name THEN v_rank END);
        ELSIF r.kind = 'borne' AND (r.owner = ANY (p_ignored) OR (
            -- An import of a look-alike does not cancel a hold.
            v_own_rank > 0 AND NOT v_is_same_name
            AND helper.is_old_twin(p_namespace, r.owner, p_owner, p_wanted)
        )) THEN
            CONTINUE;
        ELSIF r.kind IN ('borne', 'reserved', 'prepared') OR r.ends_at IS NULL THEN
            -- There is no time at which to try again.
            RETURN helper.answer('taken');
        ELSE
            v_until := greatest(v_until, r.ends_at);
            v_end_is_secret := v_end_is_secret OR r.end_is_secret;
            v_rank_against := greatest(v_rank_against, v_rank);
        END IF;
    END LOOP;

    -- A merge can leave a name held for two actors. Then the first of them to come has it.
    IF v_own_rank >= v_rank_against THEN
        RETURN NULL;
    END IF;
    RETURN helper.answer('held', CASE WHEN NOT v_end_is_secret THEN v_until END);
END $$;

-- `obstacle`, without its short cut.
CREATE OR REPLACE FUNCTION helper.find_obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz,
    p_seeker    text,
    p_ignored   text[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(
        CASE WHEN helper.has_part(p_wanted)
             THEN helper.key_obstacle(p_namespace, p_actor, p_owner, helper.part_of(p_wanted), p_now, p_seeker, '{}') END,
        CASE WHEN helper.needs_tag(p_wanted.form) IS NOT TRUE
             THEN helper.key_obstacle(p_namespace, p_actor, p_owner, p_wanted, p_now, p_seeker, p_ignored) END,
        CASE WHEN helper.has_readings(p_wanted.form)
             THEN helper.disguise_refusal(p_namespace, p_actor, p_owner, p_wanted, p_now) END,
        CASE WHEN starts_with(p_wanted.form, 'exact#0') THEN helper.answer('no_free_tag') END
    );
END $$;

-- Everything that keeps this actor and owner from the name. Every way to a name passes here.
CREATE OR REPLACE FUNCTION helper.obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz,
    -- 'player', 'staff' or 'import'.
    p_seeker    text DEFAULT 'player',
    -- Owners whose names do not count: old twins, or those that leave their names in the same call.
    p_ignored   text[] DEFAULT '{}'
) RETURNS name_registry.reply LANGUAGE sql AS $$
    SELECT CASE
        WHEN helper.is_plain(p_wanted) IS NOT TRUE OR helper.is_contested(p_namespace, p_actor, p_wanted.name_key, p_wanted.look_key)
        THEN helper.find_obstacle(p_namespace, p_actor, p_owner, p_wanted, p_now, p_seeker, p_ignored)
    END
$$;

CREATE OR REPLACE FUNCTION helper.collides_with_any(p_wanted name_registry.wanted, p_others name_registry.wanted[])
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT EXISTS (SELECT FROM unnest(p_others) WHERE name_key = p_wanted.name_key OR look_key = p_wanted.look_key)
$$;

-- Every live claim on either key of a name.
CREATE OR REPLACE FUNCTION helper.claims_on(
    p_namespace text,
    p_wanted    name_registry.wanted,
    OUT claims  name_registry.claim[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_now   timestamptz := clock_timestamp();
    v_owner name_registry.owners;
    v_claim name_registry.claims;
BEGIN
    claims := '{}';
    FOR v_owner IN
        SELECT * FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION
        SELECT * FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        ORDER BY name_key
    LOOP
        CONTINUE WHEN p_wanted.form = 'part';
        claims := claims || helper.as_claim(v_owner);
    END LOOP;

    FOR v_claim IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_wanted.name_key
        UNION
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND look_key = p_wanted.look_key
        ORDER BY name_key, kind
    LOOP
        IF helper.is_live(v_claim.kind, v_claim.ends_at, v_now) AND (p_wanted.form <> 'part' OR v_claim.kind = 'blocked') THEN
            claims := claims || helper.as_claim(v_claim);
        END IF;
    END LOOP;
END $$;
