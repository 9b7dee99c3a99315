-- Drawing a tag. A tagged name is locked by its name part, so those who want one part draw in turn.

CREATE FUNCTION helper.as_tag(p_number bigint, p_digits integer) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '#' || lpad(p_number::text, p_digits, '0')
$$;

CREATE FUNCTION helper.with_tag(p_part helper.wanted, p_tag text) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_part.name || p_tag, p_part.name_key || p_tag, p_part.look_key || translate(p_tag, '01', p_part.look_of_digits),
        'whole', p_part.objection, p_part.readings, p_part.pattern, NULL, NULL
    )::helper.wanted
$$;

-- The tags under which the subject has a right to this name part. A name that is older than the class's tags has
-- the empty one. Staff can also give an owner a name that it has had.
CREATE FUNCTION helper.own_tags(p_namespace text, p_subject helper.subject, p_part helper.wanted)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_now  timestamptz := clock_timestamp();
    v_tags text[];
    v_past text[];
BEGIN
    SELECT array_agg(helper.tag_of(name_key) ORDER BY kind, name_key) INTO v_tags FROM (
        SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_subject.actor
        UNION ALL
        SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_subject.owner
        UNION ALL
        SELECT name_key, kind, ends_at FROM name_registry.claims
        WHERE namespace = p_namespace AND id = ANY (p_subject.its_holds) AND kind <> 'reserved'
        OFFSET 0
    ) AS own
    WHERE helper.without_tag(name_key) = p_part.name_key AND (ends_at > v_now OR kind = 'lost');

    IF p_subject.role = 'staff' THEN
        SELECT array_agg(helper.tag_of(old_key) ORDER BY version DESC) INTO v_past FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = p_subject.owner AND (helper.without_tag(old_key) = p_part.name_key) IS TRUE;
    END IF;
    RETURN coalesce(v_tags || v_past, '{}');
END $$;

-- How many owners bear this name part with consecutive tags, from this number on. It stops at the
-- first gap, and reads only the index.
CREATE FUNCTION helper.run_of_tags(p_namespace text, p_part_key text, p_digits integer, p_from integer)
RETURNS integer LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_first  text := p_part_key || helper.as_tag(p_from, p_digits);
    v_past   text := p_part_key || '#:';
    v_length integer;
BEGIN
    SELECT place INTO v_length FROM (
        SELECT row_number() OVER in_order AS place, lead(name_key) OVER in_order AS next
        FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND name_key >= v_first AND name_key < v_past
        WINDOW in_order AS (ORDER BY name_key ROWS CURRENT ROW)
    ) AS borne
    WHERE right(next, p_digits) IS DISTINCT FROM lpad((p_from + place)::text, p_digits, '0')
    LIMIT 1;
    RETURN coalesce(v_length, 1);
END $$;

-- In random order, the tags that no other owner's name and no other party's claim has with this name part, a look-alike
-- or a reading. It reads all of those.
CREATE FUNCTION helper.spare_tags(p_namespace text, p_subject helper.subject, p_part helper.wanted)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_name    text := p_part.name_key;
    v_look    text := p_part.look_key;
    v_looks   text := p_part.look_of_digits;
    v_pattern text := p_part.pattern;
    v_actor   text := p_subject.actor;
    v_owner   text := p_subject.owner;
    v_now     timestamptz := clock_timestamp();
    v_start   text;
    v_past    text;
    v_taken   text[];
BEGIN
    SELECT array_agg(translate(substr(look_key, length(v_look) + 1), v_looks, '01')) INTO v_taken FROM (
        SELECT look_key FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND look_key > v_look || '#' AND look_key < v_look || '$'
        UNION ALL
        SELECT look_key FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key > v_look || '#' AND look_key < v_look || '$'
          AND (helper.is_live(kind, ends_at, v_now) AND kind <> 'barred' AND (actor = v_actor OR owner = v_owner) IS NOT TRUE) IS TRUE
    ) AS looks;

    FOREACH v_start IN ARRAY v_name || p_part.readings LOOP
        -- With a pattern, a reading stands for every key that begins with it.
        v_past := v_start || CASE WHEN v_pattern IS NULL OR v_start = v_name THEN '$' ELSE chr(1114111) END;
        SELECT v_taken || array_agg(helper.tag_of(name_key)) INTO v_taken FROM (
            SELECT name_key FROM name_registry.owners
            WHERE namespace = p_namespace AND state = 'current' AND name_key > v_start || '#' AND name_key < v_past
              AND owner IS DISTINCT FROM v_owner
            UNION ALL
            SELECT name_key FROM name_registry.claims
            WHERE namespace = p_namespace AND name_key > v_start || '#' AND name_key < v_past
              AND (helper.is_live(kind, ends_at, v_now) AND kind NOT IN ('barred', 'lost')
                   AND (actor = v_actor OR owner = v_owner) IS NOT TRUE) IS TRUE
        ) AS names
        WHERE CASE WHEN v_pattern IS NULL THEN helper.without_tag(name_key) = v_start ELSE helper.without_tag(name_key) ~ v_pattern END;
    END LOOP;

    RETURN ARRAY(
        SELECT tag FROM (
            SELECT helper.as_tag(n, p_part.to_draw) FROM generate_series(0, (10 ^ p_part.to_draw)::integer - 1) AS n
            EXCEPT SELECT unnest(v_taken)
        ) AS spare (tag)
        ORDER BY random()
    );
END $$;

-- The name part with the first of these tags that the subject can have, and with which it is unlike `p_others`.
-- Failing that, the name part as it is.
CREATE FUNCTION helper.with_first_open_tag(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    p_others    helper.wanted[],
    p_tags      text[]
) RETURNS helper.wanted LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_tag text;
    v     helper.wanted;
BEGIN
    FOREACH v_tag IN ARRAY p_tags LOOP
        v := helper.with_tag(p_part, v_tag);
        CONTINUE WHEN helper.collides_with_any(v, p_others) OR EXISTS (
            SELECT FROM unnest(p_others) WHERE helper.tag_of(name_key) = v_tag AND helper.reads_as(p_part, helper.without_tag(name_key))
        );
        IF (helper.name_refusal(p_namespace, p_subject, v)).outcome IS NULL THEN
            -- Readings have no locks, so a second look at them could refuse a tag though others are open.
            v.readings := NULL;
            RETURN v;
        END IF;
    END LOOP;
    RETURN p_part;
END $$;

-- An owner that asks for the name part that it has keeps its tag, or its lack of one.
CREATE FUNCTION helper.with_kept_tag(o helper.owner, p_part helper.wanted) RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF p_part.form = 'untagged' AND o.state = 'current' AND NOT o.needs_name AND helper.without_tag(o.name_key) = p_part.name_key THEN
        RETURN helper.with_tag(p_part, helper.tag_of(o.name_key));
    END IF;
    RETURN p_part;
END $$;

-- Gives a name part a tag that the subject has a right to, if there is one. Asking again is therefore no way
-- to a better tag.
CREATE FUNCTION helper.with_own_tag(p_namespace text, p_subject helper.subject, p_part helper.wanted, p_others helper.wanted[] DEFAULT '{}')
RETURNS helper.wanted LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_part.form = 'untagged'
        AND NOT helper.collides_with_any(p_part, ARRAY(SELECT helper.part_of(other) FROM unnest(p_others) AS other))
    THEN
        p_part := helper.with_kept_tag(helper.owner_row(p_namespace, p_subject.owner), p_part);
    END IF;
    IF p_part.form IS DISTINCT FROM 'untagged' THEN
        RETURN p_part;
    END IF;
    RETURN helper.with_first_open_tag(p_namespace, p_subject, p_part, p_others, helper.own_tags(p_namespace, p_subject, p_part));
END $$;

-- Gives a name part the subject's own tag, or else a random one. Call it with the name locked, and judge the result.
-- A name that needs no tag is returned as it is.
CREATE FUNCTION helper.with_drawn_tag(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    -- What other owners are getting in the same call, or what the subject gives up or is barred from.
    p_others    helper.wanted[] DEFAULT '{}'
) RETURNS helper.wanted LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_digits    integer := p_part.to_draw;
    v_count     integer;
    v_number    integer;
    v_is_closed boolean;
    v           helper.wanted;
BEGIN
    IF p_part.form IS DISTINCT FROM 'untagged' THEN
        RETURN p_part;
    END IF;
    v := helper.with_own_tag(p_namespace, p_subject, p_part, p_others);
    IF v.form = 'whole' THEN
        RETURN v;
    END IF;

    v_count := 10 ^ v_digits;
    v_number := floor(random() * v_count);
    FOR v_attempt IN 1 .. 5 LOOP
        v := helper.with_first_open_tag(p_namespace, p_subject, p_part, p_others, ARRAY[helper.as_tag(v_number, v_digits)]);
        v_is_closed := v.form <> 'whole' AND (helper.name_refusal(p_namespace, p_subject, p_part)).outcome IS NOT NULL;
        EXIT WHEN v.form = 'whole' OR v_is_closed;
        v_number := (v_number + helper.run_of_tags(p_namespace, p_part.name_key, v_digits, v_number)) % v_count;
    END LOOP;

    IF v.form <> 'whole' AND NOT v_is_closed THEN
        v := helper.with_first_open_tag(p_namespace, p_subject, p_part, p_others, helper.spare_tags(p_namespace, p_subject, p_part));
    END IF;
    v.form := CASE WHEN v.form = 'whole' THEN v.form ELSE 'exhausted' END;
    RETURN v;
END $$;
