-- A disguise is refused when the plain name is unavailable, but never the other way round. So either
-- order of a race is a legal one, and readings need no lock.
--
-- The type `wanted` cannot change, so a chosen name has its readings in its form, one to a line:
-- 'exact', then a pattern or nothing, then the keys. With a pattern, those are the keys' beginnings.
-- For a tagged name, they are the readings of its name part.

CREATE OR REPLACE FUNCTION helper.is_exact(p_form text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT starts_with(p_form, 'exact')
$$;

-- It is exact, and needs no tag.
CREATE OR REPLACE FUNCTION helper.is_whole(p_form text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_form = 'exact' OR starts_with(p_form, E'exact\n')
$$;

CREATE OR REPLACE FUNCTION helper.has_readings(p_form text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT strpos(p_form, E'\n') > 0
$$;

-- Most names have no readings and no tag.
CREATE OR REPLACE FUNCTION helper.is_plain(p_wanted name_registry.wanted) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_wanted.form = 'exact' AND strpos(p_wanted.name_key, '#') = 0
$$;

-- The readings that an owner bears or that have a claim, each as a name with no look.
CREATE OR REPLACE FUNCTION helper.readings_in_use(p_namespace text, p_wanted name_registry.wanted)
RETURNS name_registry.wanted[] LANGUAGE plpgsql AS $$
DECLARE
    v_lines   text[] := string_to_array(p_wanted.form, E'\n');
    v_keys    text[] := v_lines[3:];
    v_pattern text := v_lines[2];
    v_past    text := CASE WHEN v_pattern = '' THEN '' ELSE U&'\+10FFFF' END;
    v_tag     text := helper.tag_of(p_wanted.name_key);
    v_key     text;
    v_found   name_registry.wanted[] := '{}';
BEGIN
    IF v_tag <> '' AND v_pattern = '' THEN
        v_keys := v_keys || ARRAY(SELECT unnest(v_keys) || v_tag);
    ELSIF v_tag <> '' THEN
        v_pattern := format('%s(%s)?$', left(v_pattern, -1), v_tag);
    END IF;

    FOR v_key IN
        SELECT found.name_key FROM unnest(v_keys) AS reading (name_key), LATERAL (
            SELECT name_key FROM name_registry.owners
            WHERE namespace = p_namespace AND state = 'current'
              AND name_key BETWEEN reading.name_key AND reading.name_key || v_past
            UNION ALL
            SELECT name_key FROM name_registry.claims
            WHERE namespace = p_namespace AND name_key BETWEEN reading.name_key AND reading.name_key || v_past
            OFFSET 0
        ) AS found
        WHERE found.name_key <> p_wanted.name_key AND (v_pattern = '' OR found.name_key ~ v_pattern)
    LOOP
        v_found := v_found || ROW(
            NULL, v_key, NULL, CASE WHEN helper.has_part(p_wanted) AND helper.tag_of(v_key) = '' THEN 'part' ELSE 'exact' END
        )::name_registry.wanted;
    END LOOP;
    RETURN v_found;
END $$;

-- What keeps this actor and owner from a name that the wanted one is a disguise of.
CREATE OR REPLACE FUNCTION helper.disguise_refusal(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_plain name_registry.wanted;
    v_reply name_registry.reply;
    v_held  name_registry.reply;
BEGIN
    FOREACH v_plain IN ARRAY helper.readings_in_use(p_namespace, p_wanted) LOOP
        v_reply := helper.key_obstacle(p_namespace, p_actor, p_owner, v_plain, p_now, 'player', '{}');
        CONTINUE WHEN v_reply.outcome IS NULL;

        -- A plain name that came later does not cancel the hold on this very spelling.
        CONTINUE WHEN v_plain.form <> 'part' AND helper.is_held_as_spelt(p_namespace, p_actor, p_owner, p_wanted, p_now);
        IF v_reply.outcome = 'taken' THEN
            RETURN v_reply;
        END IF;
        v_held := v_reply;
    END LOOP;
    RETURN v_held;
END $$;
