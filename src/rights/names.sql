-- A name that a call asks for. A tagged name is a name part, `#` and up to six digits.

CREATE TYPE helper.form AS ENUM (
    'whole',
    -- A name part whose tag is still to be drawn, and a name part for which no tag was free.
    'untagged', 'exhausted',
    -- The beginning of a placeholder, and a complete placeholder.
    'stem', 'placeholder',
    -- An owner's own name, which the server has not checked yet.
    'unscreened'
);

-- What the current policy has against a name, from the least to the most serious: its characters, length or tag; a
-- reserved word or a check of the host's; a banned word. A right to the name can excuse an objection. A long text that
-- the policy refuses is first sent as 'unscreened', because the server needs to find out how serious the objection is
-- only if there is such a right.
CREATE TYPE helper.objection AS ENUM ('unscreened', 'spelling', 'reserved', 'banned');

CREATE FUNCTION helper.as_form(p_label text) RETURNS helper.form LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN p_label::helper.form;
END $$;

CREATE FUNCTION helper.as_objection(p_label text) RETURNS helper.objection LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN p_label::helper.objection;
END $$;

CREATE TYPE helper.wanted AS (
    name           text,
    name_key       text,
    look_key       text,
    form           helper.form,
    objection      helper.objection,
    -- The keys of the plain names that a player's choice could be a disguise of. With a pattern, they are the
    -- beginnings of the keys that match it. For a tagged name, they are the readings of its name part.
    readings       text[],
    pattern        text,
    -- How many digits to draw for an untagged name, or how many characters to draw for a stem.
    to_draw        integer,
    -- What the digits 0 and 1 of a tag are in a look key.
    look_of_digits text
);

CREATE FUNCTION helper.as_wanted(p_name text, p_name_key text, p_look_key text, p_form helper.form DEFAULT 'whole')
RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_name, p_name_key, p_look_key, p_form, NULL, NULL, NULL, NULL, NULL)::helper.wanted
$$;

CREATE FUNCTION helper.needs_tag(p_form helper.form) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_form = ANY ('{untagged, exhausted}')
$$;

-- The tag with its `#`, or the empty text if there is no tag.
CREATE FUNCTION helper.tag_of(p_name_key text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN strpos(p_name_key, '#') = 0 THEN '' ELSE coalesce(substring(p_name_key, '#[0-9]{1,6}$'), '') END
$$;

-- For a name or either of its keys.
CREATE FUNCTION helper.without_tag(p_text text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN strpos(p_text, '#') = 0 THEN p_text ELSE regexp_replace(p_text, '#[0-9Ool]{1,6}$', '') END
$$;

CREATE FUNCTION helper.has_part(p_wanted helper.wanted) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.needs_tag(p_wanted.form) OR helper.tag_of(p_wanted.name_key) <> ''
$$;

-- A name with no tag is its own part.
CREATE FUNCTION helper.part_of(p_wanted helper.wanted) RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF helper.tag_of(p_wanted.name_key) = '' THEN
        RETURN p_wanted;
    END IF;
    RETURN helper.as_wanted(
        helper.without_tag(p_wanted.name), helper.without_tag(p_wanted.name_key), helper.without_tag(p_wanted.look_key)
    );
END $$;

CREATE FUNCTION helper.collides_with_any(p_wanted helper.wanted, p_others helper.wanted[])
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM unnest(p_others) WHERE name_key = p_wanted.name_key OR look_key = p_wanted.look_key);
END $$;

-- Whether a name could be a disguise of a plain name part.
CREATE FUNCTION helper.reads_as(p_wanted helper.wanted, p_part_key text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(p_part_key ~ p_wanted.pattern, p_part_key = ANY (p_wanted.readings), false)
$$;

-- Whoever adds a right to a name that nobody has must take these locks first. A placeholder needs no lock, because no
-- player can ask for it.
CREATE FUNCTION helper.locks_for(p_wanted helper.wanted) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_wanted.form <> ALL ('{stem, placeholder}')
                THEN helper.name_locks(p_wanted.name_key, p_wanted.look_key) END
$$;

-- The server's opinion of a name that only the database knew. `words` is the digest of the server's word lists, if it
-- has any. A routine answers 'unscreened' with the name, and the server then calls it again with the other fields
-- filled in.
CREATE TYPE helper.screening AS (words text, name text, objection helper.objection, readings text[], pattern text);

CREATE FUNCTION helper.screened(p_name helper.wanted, p_screening helper.screening) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_name.name, p_name.name_key, p_name.look_key,
        CASE WHEN p_screening.name = p_name.name THEN 'whole'::helper.form ELSE 'unscreened' END,
        p_screening.objection, p_screening.readings, p_screening.pattern, NULL, NULL
    )::helper.wanted
$$;
