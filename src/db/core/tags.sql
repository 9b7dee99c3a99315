-- A tagged name is a name part, `#` and up to six digits. A name part that still needs its tag has a
-- form such as 'exact#4ol': the number of digits, and what 0 and 1 are in a look key. With 0 digits,
-- no tag was to be had.

CREATE OR REPLACE FUNCTION helper.needs_tag(p_form text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT starts_with(p_form, 'exact#')
$$;

-- With its `#`, or the empty text.
CREATE OR REPLACE FUNCTION helper.tag_of(p_name_key text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN strpos(p_name_key, '#') = 0 THEN '' ELSE coalesce(substring(p_name_key, '#[0-9]{1,6}$'), '') END
$$;

-- For a name or either of its keys.
CREATE OR REPLACE FUNCTION helper.without_tag(p_text text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN strpos(p_text, '#') = 0 THEN p_text ELSE regexp_replace(p_text, '#[0-9Ool]{1,6}$', '') END
$$;

CREATE OR REPLACE FUNCTION helper.has_part(p_wanted name_registry.wanted) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT helper.needs_tag(p_wanted.form) OR helper.tag_of(p_wanted.name_key) <> ''
$$;

-- Many owners share a name part, so only blocks and bars count against the form 'part'.
CREATE OR REPLACE FUNCTION helper.part_of(p_wanted name_registry.wanted)
RETURNS name_registry.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF helper.has_part(p_wanted) IS NOT TRUE THEN
        RETURN p_wanted;
    END IF;
    RETURN ROW(
        helper.without_tag(p_wanted.name), helper.without_tag(p_wanted.name_key), helper.without_tag(p_wanted.look_key),
        'part'::text
    );
END $$;

CREATE OR REPLACE FUNCTION helper.with_tag(p_part name_registry.wanted, p_tag text)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_part.name || p_tag, p_part.name_key || p_tag,
        p_part.look_key || translate(p_tag, '01', substr(p_part.form, 8, 2)), 'exact' || substr(p_part.form, 10)
    )::name_registry.wanted
$$;

CREATE OR REPLACE FUNCTION helper.as_tag(p_number bigint, p_digits integer) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '#' || lpad(p_number::text, p_digits, '0')
$$;
