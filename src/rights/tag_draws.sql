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

-- The tags with which the subject has a right to this name part. A name from before the class had tags has the empty
-- tag. Staff can also give an owner a name that it had earlier.
CREATE FUNCTION helper.own_tags(p_namespace text, p_subject helper.subject, p_part helper.wanted)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_now  timestamptz := clock_timestamp();
    v_tags text[];
    v_past text[];
BEGIN
    SELECT array_agg(helper.tag_of(name_key) ORDER BY kind, name_key) INTO v_tags FROM (
        SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND actor = (SELECT p_subject.actor)
        UNION ALL
        SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND owner = (SELECT p_subject.owner)
        UNION ALL
        SELECT name_key, kind, ends_at FROM name_registry.claims
        WHERE namespace = p_namespace AND id = ANY ((SELECT p_subject.its_holds)::uuid[]) AND kind <> 'reserved'
        OFFSET 0
    ) AS own
    WHERE helper.without_tag(name_key) = p_part.name_key AND (ends_at > v_now OR kind = 'lost');

    IF p_subject.role = 'staff' THEN
        SELECT array_agg(helper.tag_of(old_key) ORDER BY version DESC) INTO v_past FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = p_subject.owner AND (helper.without_tag(old_key) = p_part.name_key) IS TRUE;
    END IF;
    RETURN coalesce(v_tags || v_past, '{}');
END $$;

-- How many tags to skip, up to `p_last`: the unavailable tag `p_first`, and the tags directly after it that owners have
-- with this name part. It stops at the first gap, and reads only the index.
CREATE FUNCTION helper.run_of_tags(p_namespace text, p_part_key text, p_digits integer, p_first integer, p_last integer)
RETURNS integer LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
DECLARE
    v_first  text := p_part_key || helper.as_tag(p_first, p_digits);
    v_last   text := p_part_key || helper.as_tag(p_last, p_digits);
    v_length integer;
BEGIN
    SELECT place INTO v_length FROM (
        SELECT row_number() OVER in_order AS place, lead(name_key) OVER in_order AS next
        FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND name_key BETWEEN v_first AND v_last
        WINDOW in_order AS (ORDER BY name_key ROWS CURRENT ROW)
    ) AS borne
    WHERE next IS DISTINCT FROM p_part_key || helper.as_tag(p_first + place, p_digits)
    LIMIT 1;
    RETURN coalesce(v_length, 1);
END $$;

-- The free tags in a range, in random order. A tag is free if no other owner's name and no other party's claim has it
-- with this name part, a reading or a look-alike. Look keys are checked only for the tags that remain, so that no row
-- is read twice.
CREATE FUNCTION helper.spare_tags(p_namespace text, p_subject helper.subject, p_part helper.wanted, p_first integer, p_last integer)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_first text := helper.as_tag(p_first, p_part.to_draw);
    v_last  text := helper.as_tag(p_last, p_part.to_draw);
    v_look  text := p_part.look_key;
    v_looks text := p_part.look_of_digits;
    v_actor text := p_subject.actor;
    v_owner text := p_subject.owner;
    v_now   timestamptz := clock_timestamp();
    v_key   text;
    v_tags  text[];
BEGIN
    FOREACH v_key IN ARRAY p_part.name_key || array_remove(helper.reading_keys(p_namespace, p_part), p_part.name_key) LOOP
        SELECT v_tags || array_agg(substr(name_key, length(v_key) + 1)) INTO v_tags FROM (
            SELECT name_key FROM name_registry.owners
            WHERE namespace = p_namespace AND state = 'current' AND name_key BETWEEN v_key || v_first AND v_key || v_last
              AND owner IS DISTINCT FROM v_owner
            UNION ALL
            SELECT name_key FROM name_registry.claims
            WHERE namespace = p_namespace AND name_key BETWEEN v_key || v_first AND v_key || v_last
              AND (helper.is_live(kind, ends_at, v_now) AND kind NOT IN ('barred', 'lost')
                   AND (actor = v_actor OR owner = v_owner) IS NOT TRUE) IS TRUE
        ) AS taken;
    END LOOP;
    v_tags := ARRAY(SELECT helper.as_tag(n, p_part.to_draw) FROM generate_series(p_first, p_last) AS n EXCEPT SELECT unnest(v_tags));

    SELECT array_agg(tag ORDER BY random()) INTO v_tags FROM unnest((SELECT v_tags)) AS tag WHERE NOT EXISTS (
        SELECT FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND look_key = v_look || translate(tag, '01', v_looks)
        UNION ALL
        SELECT FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key = v_look || translate(tag, '01', v_looks)
          AND (helper.is_live(kind, ends_at, v_now) AND kind <> 'barred' AND (actor = v_actor OR owner = v_owner) IS NOT TRUE) IS TRUE
    );
    RETURN coalesce(v_tags, '{}');
END $$;

-- The name part with the first of these tags that the subject can have, and that does not make it collide with
-- `p_others`. If there is no such tag, returns the name part as it is.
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
        -- An unscreened name gets its tag, so that the caller's own judgement asks for the screening.
        IF ((helper.name_refusal(p_namespace, p_subject, v)).outcome = 'unscreened') IS NOT FALSE THEN
            -- Readings have no locks, so a second look at them could refuse a tag though others are open.
            v.readings := NULL;
            RETURN v;
        END IF;
    END LOOP;
    RETURN p_part;
END $$;

-- `with_first_open_tag` for the tags in a range, reading each tag at most once. It tries the first few gaps between the
-- tags that owners have, and then looks at all the other tags together.
CREATE FUNCTION helper.with_open_tag_between(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    p_others    helper.wanted[],
    p_first     integer,
    p_last      integer
) RETURNS helper.wanted LANGUAGE plpgsql STABLE AS $$
DECLARE
    v helper.wanted := p_part;
BEGIN
    FOR v_attempt IN 1 .. 5 LOOP
        EXIT WHEN p_first > p_last;
        v := helper.with_first_open_tag(p_namespace, p_subject, p_part, p_others, ARRAY[helper.as_tag(p_first, p_part.to_draw)]);
        EXIT WHEN v.form = 'whole';
        p_first := p_first + helper.run_of_tags(p_namespace, p_part.name_key, p_part.to_draw, p_first, p_last);
    END LOOP;
    IF v.form = 'whole' OR p_first > p_last THEN
        RETURN v;
    END IF;
    RETURN helper.with_first_open_tag(
        p_namespace, p_subject, p_part, p_others, helper.spare_tags(p_namespace, p_subject, p_part, p_first, p_last)
    );
END $$;

-- An owner that asks for the name part that it already has keeps its tag, or stays without a tag.
CREATE FUNCTION helper.with_kept_tag(o helper.owner, p_part helper.wanted) RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF p_part.form = 'untagged' AND o.state = 'current' AND NOT o.needs_name AND helper.without_tag(o.name_key) = p_part.name_key THEN
        RETURN helper.with_tag(p_part, helper.tag_of(o.name_key));
    END IF;
    RETURN p_part;
END $$;

-- Gives a name part a tag that the subject has a right to, if there is one. So a player cannot get a better tag by
-- asking again.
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

-- Gives a name part the subject's own tag, or else a random tag. That tag stays free only if the name is locked, and
-- the caller must judge the result. A name that needs no tag is returned as it is.
CREATE FUNCTION helper.with_drawn_tag(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    -- The names that other owners get in the same call, or that the subject gives up or is barred from.
    p_others    helper.wanted[] DEFAULT '{}'
) RETURNS helper.wanted LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_count  integer;
    v_number integer;
    v        helper.wanted;
BEGIN
    IF p_part.form IS DISTINCT FROM 'untagged' THEN
        RETURN p_part;
    END IF;
    v := helper.with_own_tag(p_namespace, p_subject, p_part, p_others);
    IF v.form = 'whole' THEN
        RETURN v;
    END IF;

    v_count := 10 ^ p_part.to_draw;
    v_number := floor(random() * v_count);
    v := helper.with_first_open_tag(p_namespace, p_subject, p_part, p_others, ARRAY[helper.as_tag(v_number, p_part.to_draw)]);
    -- If the name part itself is refused, no other tag would do better.
    IF v.form <> 'whole' AND (helper.name_refusal(p_namespace, p_subject, p_part)).outcome IS NULL THEN
        v := helper.with_open_tag_between(p_namespace, p_subject, p_part, p_others, v_number + 1, v_count - 1);
        IF v.form <> 'whole' THEN
            v := helper.with_open_tag_between(p_namespace, p_subject, p_part, p_others, 0, v_number - 1);
        END IF;
    END IF;
    v.form := CASE WHEN v.form = 'whole' THEN v.form ELSE 'exhausted' END;
    RETURN v;
END $$;
