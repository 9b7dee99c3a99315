-- The beginnings of keys that a search accepts, as `name/automaton.rs` makes them. A place is a state times 2^21,
-- plus a code point. Each edge covers the places from its first to its last, and the edges are in order. Its target
-- is the first place of the next state, or is negative if the key may go on in any way.
CREATE TYPE helper.automaton AS (firsts bigint[], lasts bigint[], targets bigint[]);

-- The first names, including placeholders, in two groups: the names that start exactly as typed, and then the others.
-- Each group starts at its own key.
--
-- The walk goes depth first through the prefixes that exist in the index and that the automaton allows. So it finds
-- its ranges of keys in order, and the limit ends it early. An ORDER BY would walk to the end.
CREATE FUNCTION helper.names_beginning(
    p_namespace     text,
    p_typed         text,
    p_past_typed    text,
    p_as_typed_from text,
    p_others_from   text,
    p_beginnings    helper.automaton,
    p_limit         integer
) RETURNS helper.keyed_name[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_places  CONSTANT bigint := 2097152;
    c_highest CONSTANT text := chr(1114111);
    v_names   helper.keyed_name[];
BEGIN
    -- `place` is where to go on under `prefix`, and `returns` has the same for each shorter prefix. `key` is the next
    -- key there, if it is known. A row with a `start` has found a range.
    WITH RECURSIVE walk (prefix, place, returns, key, start, past) AS (
        (
            SELECT '' COLLATE "C", 0::bigint, '{}'::bigint[], name_key, NULL::text COLLATE "C", NULL::text COLLATE "C"
            FROM name_registry.owners
            WHERE namespace = p_namespace AND state = 'current' AND name_key >= p_others_from
              AND (SELECT cardinality(p_beginnings.firsts) > 0)
            ORDER BY name_key LIMIT 1
        )
        UNION ALL
        -- If no key is left, the walk goes up. If an edge leads to a next state, it goes down. Otherwise it goes on
        -- under the same prefix.
        SELECT
            CASE WHEN key IS NULL THEN left(prefix, -1) WHEN target >= 0 THEN left(key, length(prefix) + 1) ELSE prefix END,
            CASE WHEN key IS NULL THEN returns[1] WHEN target >= 0 THEN target WHEN target < 0 THEN last + 1 ELSE place END,
            CASE WHEN key IS NULL THEN returns[2:] WHEN target >= 0 THEN (place + 1) || returns ELSE returns END,
            CASE WHEN target >= 0 THEN key END,
            CASE WHEN target < 0 THEN key END,
            CASE WHEN target < 0 THEN prefix || chr((last % c_places)::integer) || c_highest END
        FROM (
            SELECT prefix, returns, key, place, p_beginnings.lasts[edge] AS last,
                   CASE WHEN place <= p_beginnings.lasts[edge] THEN p_beginnings.targets[edge] END AS target
            FROM (
                SELECT prefix, returns, key, place, width_bucket(place, p_beginnings.firsts) AS edge
                FROM (
                    SELECT prefix, returns, key, state_start + ascii(substr(key, length(prefix) + 1, 1)) AS place
                    FROM (
                        SELECT prefix, returns, state_start, coalesce(key, CASE WHEN first <= last THEN (
                            SELECT name_key FROM name_registry.owners
                            WHERE namespace = p_namespace AND state = 'current'
                              AND name_key >= prefix || chr((first - state_start)::integer)
                              AND name_key < prefix || chr((last - state_start)::integer) || c_highest
                            ORDER BY name_key LIMIT 1
                        ) END) AS key
                        FROM (
                            SELECT prefix, returns, key, place - place % c_places AS state_start,
                                   greatest(place, p_beginnings.firsts[width_bucket(place - 1, p_beginnings.lasts) + 1]) AS first,
                                   p_beginnings.lasts[width_bucket(place | (c_places - 1), p_beginnings.lasts)] AS last
                            FROM walk WHERE place IS NOT NULL
                        ) AS edges_left
                        OFFSET 0
                    ) AS next_key
                ) AS next_character
                OFFSET 0
            ) AS nearest_edge
        ) AS step
    )
    SELECT ARRAY(
        SELECT * FROM (
            SELECT ROW(name_key, ROW(owner, name, needs_name, version))::helper.keyed_name
            FROM (
                SELECT p_as_typed_from COLLATE "C" AS start, p_past_typed COLLATE "C" AS past
                UNION ALL
                SELECT part.start, part.past
                FROM walk, LATERAL (
                    VALUES (walk.start, least(walk.past, p_typed)), (greatest(walk.start, p_past_typed), walk.past)
                ) AS part (start, past)
                WHERE walk.start IS NOT NULL AND part.start < part.past
                OFFSET 0
            ) AS range, LATERAL (
                SELECT name_key, owner, name, needs_name, version FROM name_registry.owners
                WHERE namespace = p_namespace AND state = 'current' AND name_key >= range.start AND name_key < range.past
                ORDER BY name_key OFFSET 0
            ) AS found
            -- No page is longer than this. Without a constant limit, the planner's costs grow with the namespace, and
            -- it plans each call again.
            LIMIT 1000
        ) AS longest_page
        LIMIT (SELECT p_limit)
    ) INTO v_names;
    RETURN v_names;
END $$;

CREATE FUNCTION routine.search(
    p_namespace  text,
    p_key_scheme text,
    p_typed      text,
    p_past_typed text,
    p_after      text,
    p_beginnings helper.automaton,
    p_has_tags   boolean,
    p_limit      integer,
    p_deadline   timestamptz
) RETURNS TABLE (verdict helper.verdict, value helper.current_name) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_after     text := p_after;
    -- No key contains a NUL, so this is the first key that can follow `p_after`.
    v_from      text := p_after || chr(1);
    v_wanted    integer := p_limit;
    v_names     helper.keyed_name[];
    v           helper.keyed_name;
    is_as_typed boolean;
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    RETURN NEXT;
    LOOP
        is_as_typed := starts_with(v_after, p_typed) IS NOT FALSE;
        v_names := helper.names_beginning(
            p_namespace, p_typed, p_past_typed,
            CASE WHEN is_as_typed THEN coalesce(v_from, p_typed) ELSE p_past_typed END,
            CASE WHEN is_as_typed THEN '' ELSE v_from END,
            p_beginnings, p_limit
        );
        FOREACH v IN ARRAY v_names LOOP
            value := v.current;
            CONTINUE WHEN value.needs_name AND p_typed <> '';
            RETURN NEXT;
            v_wanted := v_wanted - 1;
            EXIT WHEN v_wanted = 0;
        END LOOP;
        EXIT WHEN v_wanted = 0 OR cardinality(v_names) < p_limit;

        -- Placeholders used up part of the page. There can be very many of them, so if the last name was a placeholder,
        -- skip all the placeholders with its stem. Only the first release made placeholders that start with a digit,
        -- and those sort among the tags.
        v_after := v.name_key;
        v_from := greatest(v_after || chr(1), CASE WHEN value.needs_name THEN
            regexp_replace(v_after, CASE WHEN p_has_tags THEN '#[a-z][0-9a-z]*$' ELSE '#[0-9a-z]+$' END, '#{')
        END);
    END LOOP;
END $$;
