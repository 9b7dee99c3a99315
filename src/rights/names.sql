-- A name that a call asks for. A tagged name is a name part, `#` and up to six digits.

CREATE TYPE helper.form AS ENUM (
    'whole',
    -- A name part whose tag is still to be drawn, and one for which no tag was to be had.
    'untagged', 'exhausted',
    -- The beginning of a placeholder, and a whole one.
    'stem', 'placeholder',
    -- Today's policy refuses it, though not for a word. Whoever has a right to this very spelling may have it.
    'retired',
    -- The policy refuses it. It is sent only because its request may have succeeded before the policy changed.
    'invalid'
);

CREATE FUNCTION helper.as_form(p_label text) RETURNS helper.form LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN p_label::helper.form;
END $$;

CREATE TYPE helper.wanted AS (
    name           text,
    name_key       text,
    look_key       text,
    form           helper.form,
    -- The keys of the plain names that a player's choice could be a disguise of. With a pattern, they are the
    -- beginnings of the keys that match it. For a tagged name, they are the readings of its name part.
    readings       text[],
    pattern        text,
    -- How many digits an untagged name needs, or how many characters a stem.
    to_draw        integer,
    -- What the digits 0 and 1 of a tag are in a look key.
    look_of_digits text
);

CREATE FUNCTION helper.as_wanted(p_name text, p_name_key text, p_look_key text, p_form helper.form DEFAULT 'whole')
RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_name, p_name_key, p_look_key, p_form, NULL, NULL, NULL, NULL)::helper.wanted
$$;

CREATE FUNCTION helper.needs_tag(p_form helper.form) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_form = ANY ('{untagged, exhausted}')
$$;

-- With its `#`, or the empty text.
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

-- Whoever adds a right to a name that nobody has takes these first. No player can ask for a placeholder.
CREATE FUNCTION helper.locks_for(p_wanted helper.wanted) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_wanted.form <> ALL ('{stem, placeholder, invalid}')
                THEN helper.name_locks(p_wanted.name_key, p_wanted.look_key) END
$$;

-- What a server's word lists say of a name that only the database knew. `words` is their digest.
CREATE TYPE helper.screening AS (words text, name text, is_banned boolean);

-- Returns 'unscreened' with the name until the server has looked at it, and 'invalid' if it is banned.
CREATE FUNCTION helper.screening_refusal(p_screening helper.screening, p_name text)
RETURNS helper.verdict LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_screening.words IS NULL THEN NULL
        WHEN p_screening.name IS DISTINCT FROM p_name THEN helper.answer('unscreened', p_unscreened_name => p_name)
        WHEN p_screening.is_banned THEN helper.answer('invalid')
    END
$$;
