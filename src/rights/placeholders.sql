-- A placeholder is a stem, such as `Player#`, followed by a few random characters.

-- The stem for one kind of owner or, with no kind, for all other kinds.
CREATE TYPE helper.stem AS (kind text, wanted helper.wanted);

CREATE FUNCTION helper.stem_for(p_stems helper.stem[], p_owner text) RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT wanted FROM unnest(p_stems) WHERE (kind = split_part(p_owner, ':', 1)) IS NOT FALSE ORDER BY kind LIMIT 1);
END $$;

CREATE FUNCTION helper.is_made_from(p_name_key text, p_stem helper.wanted) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT starts_with(p_name_key, p_stem.name_key) AND length(p_name_key) = length(p_stem.name_key) + p_stem.to_draw
$$;

CREATE FUNCTION helper.possible_placeholders(p_stem helper.wanted) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (16 * 24 ^ (p_stem.to_draw - 1))::bigint
$$;

CREATE FUNCTION helper.nth_placeholder(p_stem helper.wanted, p_number bigint) RETURNS helper.wanted LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    -- Each of these characters is its own key under every key scheme. There are no vowels, so they cannot spell a word.
    c_alphabet CONSTANT text := 'bcdfghjkpqstvwxz23456789';
    -- The suffix starts with one of the 16 letters, so that a placeholder never equals a tagged name.
    v_suffix   text := substr(c_alphabet, 1 + (p_number % 16)::integer, 1);
BEGIN
    p_number := p_number / 16;
    FOR i IN 2 .. p_stem.to_draw LOOP
        v_suffix := v_suffix || substr(c_alphabet, 1 + (p_number % 24)::integer, 1);
        p_number := p_number / 24;
    END LOOP;
    RETURN helper.as_wanted(p_stem.name || v_suffix, p_stem.name_key || v_suffix, p_stem.look_key || v_suffix, 'placeholder');
END $$;

CREATE FUNCTION helper.free_placeholders(p_namespace text, p_stem helper.wanted) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_first     text := p_stem.name_key;
    v_borne     bigint;
BEGIN
    SELECT count(*) INTO v_borne FROM name_registry.owners
    WHERE namespace = v_namespace AND state = 'current' AND name_key BETWEEN v_first AND v_first || '~'
      AND needs_name AND (helper.is_made_from(name_key, p_stem)) IS TRUE;
    RETURN helper.possible_placeholders(p_stem) - v_borne;
END $$;

-- Completes a stem to a placeholder that nobody has. If no placeholder is free, returns the stem, which the judge
-- refuses. Any other name is returned as it is.
CREATE FUNCTION helper.with_placeholder(p_namespace text, p_wanted helper.wanted)
RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    c_draws  CONSTANT integer := 32;
    v_count  bigint := helper.possible_placeholders(p_wanted);
    v_number bigint;
    v        helper.wanted;
BEGIN
    IF p_wanted.form IS DISTINCT FROM 'stem' THEN
        RETURN p_wanted;
    END IF;

    -- If the random draws all fail, few placeholders are left, so the loop then tries them in order.
    FOR v_attempt IN 1 .. c_draws + least(v_count, 1000000) LOOP
        v_number := CASE WHEN v_attempt <= c_draws THEN floor(random() * v_count) ELSE (v_number + 1) % v_count END;
        v := helper.nth_placeholder(p_wanted, v_number);
        IF (helper.name_refusal(p_namespace, NULL, v)).outcome IS NULL THEN
            RETURN v;
        END IF;
        EXIT WHEN v_attempt = c_draws AND helper.free_placeholders(p_namespace, p_wanted) <= 0;
    END LOOP;
    RETURN p_wanted;
END $$;
