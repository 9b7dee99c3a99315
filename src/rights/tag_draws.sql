-- Drawing a tag. A tagged name is locked by its name part, so those who want one part draw in turn.

CREATE FUNCTION helper.as_tag(p_number bigint, p_digits integer) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '#' || lpad(p_number::text, p_digits, '0')
$$;

CREATE FUNCTION helper.with_tag(p_part helper.wanted, p_tag text) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_part.name || p_tag, p_part.name_key || p_tag, p_part.look_key || translate(p_tag, '01', p_part.look_of_digits),
        'whole', p_part.readings, p_part.pattern, NULL, NULL
    )::helper.wanted
$$;

-- The tags under which this name part is held or reserved for the subject. A hold that is older than
-- the class's tags has the empty one.
CREATE FUNCTION helper.own_tags(p_namespace text, p_subject helper.subject, p_part helper.wanted)
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    RETURN ARRAY(
        SELECT helper.tag_of(name_key) FROM (
            SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_subject.actor
            UNION ALL
            SELECT name_key, kind, ends_at FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_subject.owner
            OFFSET 0
        ) AS own
        WHERE helper.without_tag(name_key) = p_part.name_key AND ends_at > v_now
        ORDER BY kind
    );
END $$;

-- How many owners bear this name part with consecutive tags, from this number on. It stops at the
-- first gap, and reads only the index.
CREATE FUNCTION helper.run_of_tags(p_namespace text, p_part_key text, p_digits integer, p_from integer)
RETURNS integer LANGUAGE plpgsql SET enable_sort = off AS $$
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

-- A few of the tags that nothing has on either key. It reads all that the name part and its
-- look-alikes have.
CREATE FUNCTION helper.spare_tags(p_namespace text, p_part helper.wanted, p_digits integer)
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_name  text := p_part.name_key;
    v_look  text := p_part.look_key;
    v_looks text := p_part.look_of_digits;
    v_now   timestamptz := clock_timestamp();
    v_taken text[];
BEGIN
    SELECT array_agg(tag) INTO v_taken FROM (
        SELECT substr(name_key, length(v_name) + 1) FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND name_key > v_name || '#' AND name_key < v_name || '$'
        UNION ALL
        SELECT translate(substr(look_key, length(v_look) + 1), v_looks, '01') FROM name_registry.owners
        WHERE namespace = p_namespace AND state = 'current' AND look_key > v_look || '#' AND look_key < v_look || '$'
        UNION ALL
        SELECT substr(name_key, length(v_name) + 1) FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key > v_name || '#' AND name_key < v_name || '$'
          AND helper.is_live(kind, ends_at, v_now)
        UNION ALL
        SELECT translate(substr(look_key, length(v_look) + 1), v_looks, '01') FROM name_registry.claims
        WHERE namespace = p_namespace AND look_key > v_look || '#' AND look_key < v_look || '$'
          AND helper.is_live(kind, ends_at, v_now)
    ) AS taken (tag);

    RETURN ARRAY(
        SELECT tag FROM (
            SELECT helper.as_tag(n, p_digits) FROM generate_series(0, (10 ^ p_digits)::integer - 1) AS n
            EXCEPT SELECT unnest(v_taken)
        ) AS spare (tag)
        ORDER BY random() LIMIT 32
    );
END $$;

-- The name part with the first of these tags that the subject can have.
CREATE FUNCTION helper.first_open_tag(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    p_others    helper.wanted[],
    p_tags      text[]
) RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    v_tag text;
    v     helper.wanted;
BEGIN
    FOREACH v_tag IN ARRAY p_tags LOOP
        v := helper.with_tag(p_part, v_tag);
        IF NOT helper.collides_with_any(v, p_others) AND (helper.name_refusal(p_namespace, p_subject, v)).outcome IS NULL THEN
            RETURN v;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Gives a name part the tag that the owner has with it, one that is kept for the subject, or a random one.
-- Asking again is therefore no way to a better tag. Call it with the name locked, and judge the result.
-- A name that needs no tag is returned as it is.
CREATE FUNCTION helper.with_drawn_tag(
    p_namespace text,
    p_subject   helper.subject,
    p_part      helper.wanted,
    -- What other owners are getting in the same call.
    p_others    helper.wanted[] DEFAULT '{}'
) RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    v_digits integer := p_part.to_draw;
    v_count  integer;
    v_number integer;
    o        helper.owner;
    v        helper.wanted;
BEGIN
    IF p_part.form IS DISTINCT FROM 'untagged' THEN
        RETURN p_part;
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    IF o.state = 'current' AND NOT o.needs_name AND o.name_key <> p_part.name_key
        AND o.name_key = p_part.name_key || helper.tag_of(o.name_key)
    THEN
        RETURN helper.with_tag(p_part, helper.tag_of(o.name_key));
    END IF;

    v_count := 10 ^ v_digits;
    v_number := floor(random() * v_count);
    v := helper.first_open_tag(
        p_namespace, p_subject, p_part, p_others, helper.own_tags(p_namespace, p_subject, p_part) || helper.as_tag(v_number, v_digits)
    );
    IF v.form IS NULL AND (helper.name_refusal(p_namespace, p_subject, p_part)).outcome IS NULL THEN
        FOR v_attempt IN 1 .. 4 LOOP
            v_number := (v_number + helper.run_of_tags(p_namespace, p_part.name_key, v_digits, v_number)) % v_count;
            v := helper.first_open_tag(p_namespace, p_subject, p_part, p_others, ARRAY[helper.as_tag(v_number, v_digits)]);
            EXIT WHEN v.form IS NOT NULL;
        END LOOP;
        IF v.form IS NULL THEN
            v := helper.first_open_tag(p_namespace, p_subject, p_part, p_others, helper.spare_tags(p_namespace, p_part, v_digits));
        END IF;
    END IF;

    p_part.form := 'exhausted';
    RETURN CASE WHEN v.form IS NULL THEN p_part ELSE v END;
END $$;
