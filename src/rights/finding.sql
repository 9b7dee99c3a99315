-- Finding the rights on a name. `judge.sql` decides what those rights mean.

-- How a right affects the wanted name. The right is on the name part; on the name itself or a look-alike; on a reading
-- of the name; or on a reading of the name part.
CREATE TYPE helper.via AS ENUM ('part', 'name', 'reading', 'part_reading');

CREATE TYPE helper.right AS (
    via                helper.via,
    -- False for a look-alike.
    is_same_name       boolean,
    namespace          text COLLATE "C",
    kind               name_registry.claim_kind,
    id                 uuid,
    name               text,
    name_key           text,
    look_key           text,
    actor              text,
    owner              text,
    is_for_actor_alone boolean,
    since              timestamptz,
    ends_at            timestamptz,
    end_is_secret      boolean,
    -- The member of staff who placed it, or the player whose quota it counts against.
    placed_by          text,
    reason             text,
    copied_by          text,
    spares_bearers     boolean,
    lost_in            name_registry.loss_place
);

CREATE FUNCTION helper.claim_as_right(c name_registry.claims) RETURNS helper.right LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        NULL, NULL, c.namespace, c.kind, c.id, c.name, c.name_key, c.look_key, c.actor, c.owner, c.is_for_actor_alone,
        c.since, c.ends_at, c.end_is_secret, coalesce(c.placed_by, c.charged_to), c.reason, c.copied_by, c.spares_bearers, c.lost_in
    )::helper.right
$$;

-- For a right that is a row of another table.
CREATE FUNCTION helper.name_as_right(p_namespace text, p_kind name_registry.claim_kind, p_owner text, p_name helper.wanted)
RETURNS helper.right LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        NULL, NULL, p_namespace, p_kind, NULL, p_name.name, p_name.name_key, p_name.look_key, NULL, p_owner, false,
        NULL, NULL, false, NULL, NULL, NULL, false, NULL
    )::helper.right
$$;

-- A player sees no other account, no note of the staff's and no secret end.
CREATE FUNCTION helper.for_a_player(r helper.right, p_account text) RETURNS helper.right LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    r.actor := CASE WHEN r.actor = p_account THEN p_account END;
    r.placed_by := CASE WHEN r.placed_by = p_account THEN p_account END;
    r.ends_at := CASE WHEN NOT r.end_is_secret THEN r.ends_at END;
    r.reason := NULL;
    RETURN r;
END $$;

-- A hold keeps a name for an owner or an account, for a limited time.
CREATE FUNCTION helper.is_hold(p_kind name_registry.claim_kind) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = ANY ('{former, vacated, promised, proposed, granted, sold, unsold}')
$$;

-- The holds that the rules place when an owner leaves a name.
CREATE FUNCTION helper.is_left(p_kind name_registry.claim_kind) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = ANY ('{former, vacated}')
$$;

-- These rights keep nobody from taking a name, and last as long as their owner has a placeholder.
CREATE FUNCTION helper.goes_with_placeholder(p_kind name_registry.claim_kind) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = ANY ('{lost, unnamed}')
$$;

-- A prepared claim does not lapse. After its `ends_at` it is only overdue.
CREATE FUNCTION helper.is_live(p_kind name_registry.claim_kind, p_ends_at timestamptz, p_now timestamptz)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'prepared' OR p_ends_at IS NULL OR p_ends_at > p_now
$$;

-- Every live right on either of two keys, found in one query, or null if there is none. Many owners share a name part,
-- so only blocks and bars count as rights on a name part.
CREATE FUNCTION helper.rights_on_keys(p_namespace text, p_via helper.via, p_name_key text, p_look_key text)
RETURNS helper.right[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_now    timestamptz := clock_timestamp();
    v_rights helper.right[];
    r        helper.right;
BEGIN
    FOR r IN
        SELECT p_via, name_key = p_name_key, namespace, kind, id, name, name_key, look_key, actor, owner,
               is_for_actor_alone, since, ends_at, end_is_secret, coalesce(placed_by, charged_to), reason, copied_by,
               spares_bearers, lost_in
        FROM (
            SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_name_key
            UNION ALL
            SELECT * FROM name_registry.claims
            WHERE namespace = p_namespace AND look_key = p_look_key AND (name_key <> p_name_key) IS TRUE
        ) AS claimed
        UNION ALL
        SELECT p_via, name_key = p_name_key, namespace, 'current', NULL, name, name_key, look_key, NULL, owner,
               false, NULL, NULL, false, NULL, NULL, NULL, false, NULL
        FROM (
            SELECT * FROM name_registry.owners WHERE namespace = p_namespace AND name_key = p_name_key AND state = 'current'
            UNION ALL
            SELECT * FROM name_registry.owners
            WHERE namespace = p_namespace AND look_key = p_look_key AND state = 'current' AND (name_key <> p_name_key) IS TRUE
        ) AS borne
    LOOP
        IF helper.is_live(r.kind, r.ends_at, v_now) AND (p_via IN ('name', 'reading') OR r.kind IN ('blocked', 'barred')) THEN
            v_rights := v_rights || r;
        END IF;
    END LOOP;
    RETURN v_rights;
END $$;

-- An `awaited` right for each owner that a running import is still to give this name or a look-alike. If a hold from a
-- source has won the name, there is an `awaited` right with no owner, until the job has taken the name from the losers.
CREATE FUNCTION helper.awaited_rights(p_namespace text, p_wanted helper.wanted)
RETURNS helper.right[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_job     text;
    v_settled bigint;
    v_owner   text;
    v_rights  helper.right[];
    r         helper.right;
BEGIN
    SELECT job, settled_through INTO v_job, v_settled FROM name_registry.imports
    WHERE namespace = p_namespace AND (stage = 'applying' OR (stage = 'planned' AND has_begun));
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    FOR v_owner IN
        SELECT owner FROM (
            SELECT * FROM name_registry.import_rows
            WHERE namespace = p_namespace AND job = v_job AND target_is_live
              AND coalesce(new_name_key, name_key) = p_wanted.name_key
            UNION ALL
            SELECT * FROM name_registry.import_rows
            WHERE namespace = p_namespace AND job = v_job AND target_is_live
              AND coalesce(new_look_key, look_key) = p_wanted.look_key
            OFFSET 0
        ) AS planned
        WHERE origin <> 'released' AND CASE
            WHEN decision = 'rename' THEN fate = 'replace' AND position > v_settled
            ELSE 'keep' IN (fate, decision) AND origin <> 'incumbent' AND given_name IS NULL
        END
        UNION ALL
        SELECT NULL FROM name_registry.import_holds
        WHERE namespace = p_namespace AND job = v_job AND name_key = p_wanted.name_key
          AND (conflict = 'collision' AND fate = 'keep' AND source <> namespace) IS TRUE
    LOOP
        r := helper.name_as_right(p_namespace, 'awaited', v_owner, p_wanted);
        r.via := 'name';
        v_rights := v_rights || r;
    END LOOP;
    RETURN v_rights;
END $$;

-- The keys, without any tag, that a name's readings can have in `owners` or `claims`. A pattern, such as
-- `^(?:a|b)(?:c)$`, matches too many keys to list. So the keys are built piece by piece, and a prefix is dropped if no
-- stored key starts with it.
CREATE FUNCTION helper.possible_readings(p_namespace text, p_wanted helper.wanted)
RETURNS text[] LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_starts text[] := ARRAY[''];
    v_ends   text[];
    v_piece  text;
BEGIN
    FOREACH v_piece IN ARRAY string_to_array(substr(left(p_wanted.pattern, -2), 5), ')(?:') LOOP
        v_ends := regexp_split_to_array(v_piece, '[|]');
        SELECT array_agg(start) INTO v_starts
        FROM (SELECT a || unistr(b) FROM unnest((SELECT v_starts)) AS a, unnest((SELECT v_ends)) AS b) AS longer (start), LATERAL (
            (SELECT name_key FROM name_registry.owners
             WHERE namespace = p_namespace AND state = 'current' AND name_key BETWEEN start AND start || chr(1114111)
             ORDER BY name_key LIMIT 1)
            UNION ALL
            (SELECT name_key FROM name_registry.claims
             WHERE namespace = p_namespace AND name_key BETWEEN start AND start || chr(1114111) ORDER BY name_key LIMIT 1)
            LIMIT 1
        ) AS found;
        EXIT WHEN v_starts IS NULL;
    END LOOP;
    RETURN v_starts;
END $$;

CREATE FUNCTION helper.reading_keys(p_namespace text, p_wanted helper.wanted) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_wanted.pattern IS NULL THEN p_wanted.readings ELSE helper.possible_readings(p_namespace, p_wanted) END
$$;

-- The keys of a name's readings that have a row in `owners` or `claims`.
CREATE FUNCTION helper.readings_in_use(p_namespace text, p_wanted helper.wanted)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_keys text[] := helper.reading_keys(p_namespace, p_wanted);
    v_tag  text := helper.tag_of(p_wanted.name_key);
BEGIN
    IF v_tag <> '' THEN
        v_keys := v_keys || ARRAY(SELECT unnest(v_keys) || v_tag);
    END IF;

    RETURN ARRAY(
        SELECT found.name_key FROM unnest((SELECT v_keys)) AS reading (name_key), LATERAL (
            SELECT name_key FROM name_registry.owners WHERE namespace = p_namespace AND state = 'current' AND name_key = reading.name_key
            UNION ALL
            SELECT name_key FROM name_registry.claims WHERE namespace = p_namespace AND name_key = reading.name_key
            OFFSET 0
        ) AS found
        WHERE reading.name_key <> p_wanted.name_key
    );
END $$;

-- Every live right that affects a name, or null if there is none. This is STABLE so that it reads one snapshot, and so
-- does not miss a name that passes from one table to another.
CREATE FUNCTION helper.rights_on(p_namespace text, p_wanted helper.wanted)
RETURNS helper.right[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_has_part  boolean := helper.has_part(p_wanted);
    v_rights    helper.right[];
    v_part      helper.wanted;
    v_key       text;
BEGIN
    IF NOT helper.needs_tag(p_wanted.form) THEN
        v_rights := helper.rights_on_keys(v_namespace, 'name', p_wanted.name_key, p_wanted.look_key)
            || helper.awaited_rights(v_namespace, p_wanted);
    END IF;
    IF v_has_part THEN
        v_part := helper.part_of(p_wanted);
        v_rights := v_rights || helper.rights_on_keys(v_namespace, 'part', v_part.name_key, v_part.look_key);
    END IF;
    IF p_wanted.readings IS NOT NULL THEN
        FOREACH v_key IN ARRAY helper.readings_in_use(v_namespace, p_wanted) LOOP
            v_rights := v_rights || helper.rights_on_keys(
                v_namespace, CASE WHEN v_has_part AND helper.tag_of(v_key) = '' THEN 'part_reading'::helper.via ELSE 'reading' END,
                v_key, NULL
            );
        END LOOP;
    END IF;
    RETURN v_rights;
END $$;

-- A right that is not in the tables, as `rights_on` would find it for a name. A look-alike can be a reading too, and is then found twice.
CREATE FUNCTION helper.as_found(r helper.right, p_wanted helper.wanted) RETURNS helper.right[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_part  helper.wanted := helper.part_of(p_wanted);
    v_tag   text := helper.tag_of(r.name_key);
    v_found helper.right[];
BEGIN
    r.via := CASE
        WHEN NOT helper.needs_tag(p_wanted.form) AND (r.name_key = p_wanted.name_key OR r.look_key = p_wanted.look_key)
            THEN 'name'::helper.via
        WHEN r.name_key = v_part.name_key OR r.look_key = v_part.look_key THEN 'part'
    END;
    r.is_same_name := r.name_key = CASE WHEN r.via = 'name' THEN p_wanted.name_key ELSE v_part.name_key END;
    v_found := CASE WHEN r.via IS NOT NULL THEN ARRAY[r] END;

    r.via := CASE
        WHEN (p_wanted.readings IS NOT NULL AND helper.reads_as(p_wanted, helper.without_tag(r.name_key))) IS NOT TRUE THEN NULL
        WHEN v_tag = '' AND helper.has_part(p_wanted) THEN 'part_reading'::helper.via
        WHEN v_tag = helper.tag_of(p_wanted.name_key) THEN 'reading'
    END;
    r.is_same_name := true;
    RETURN CASE WHEN r.via IS NULL THEN v_found ELSE v_found || r END;
END $$;

-- The rights, without the current names of these owners. The owners leave those names in the same call, or had them all
-- along.
CREATE FUNCTION helper.overlooking(p_rights helper.right[], p_owners text[])
RETURNS helper.right[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT array_agg(r) FROM unnest(p_rights) AS r WHERE (via = 'name' AND kind = 'current' AND owner = ANY (p_owners)) IS NOT TRUE
    );
END $$;
