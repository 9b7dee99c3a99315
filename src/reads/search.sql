-- The first current names whose keys are in these ranges and match the pattern, if there is one.
CREATE FUNCTION helper.names_in(
    p_namespace         text,
    p_starts            text[],
    p_ends              text[],
    p_pattern           text,
    p_with_placeholders boolean,
    p_limit             integer
) RETURNS helper.current_name[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_names helper.current_name[] := '{}';
    v       helper.current_name;
BEGIN
    -- The ranges are in order and are read in turn, so the limit ends the reading early. An ORDER BY
    -- would read on.
    FOR v IN
        SELECT found.* FROM unnest(p_starts, p_ends) AS range (start, past), LATERAL (
            SELECT owner, name, needs_name, version FROM name_registry.owners
            WHERE namespace = p_namespace AND state = 'current' AND name_key >= range.start AND name_key < range.past
              AND (p_pattern IS NULL OR name_key ~ p_pattern) AND (p_with_placeholders OR NOT needs_name)
            ORDER BY name_key LIMIT p_limit
        ) AS found
        LIMIT p_limit
    LOOP
        v_names := v_names || v;
    END LOOP;
    RETURN v_names;
END $$;

CREATE TYPE helper.key_ranges AS (starts text[], ends text[]);

-- The names that start exactly as typed, and then those that the player may be typing.
CREATE FUNCTION routine.search(
    p_namespace         text,
    p_key_scheme        text,
    p_as_typed          helper.key_ranges,
    p_completions       helper.key_ranges,
    p_pattern           text,
    p_with_placeholders boolean,
    p_limit             integer,
    p_deadline          timestamptz
) RETURNS TABLE (verdict helper.verdict, value helper.current_name) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_names    helper.current_name[] :=
        helper.names_in(p_namespace, p_as_typed.starts, p_as_typed.ends, NULL, p_with_placeholders, p_limit);
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    RETURN NEXT;
    IF cardinality(v_names) < p_limit AND cardinality(p_completions.starts) > 0 THEN
        v_names := v_names || helper.names_in(
            p_namespace, p_completions.starts, p_completions.ends, p_pattern, p_with_placeholders, p_limit - cardinality(v_names)
        );
    END IF;
    FOREACH value IN ARRAY v_names LOOP
        RETURN NEXT;
    END LOOP;
END $$;
