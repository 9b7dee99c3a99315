-- The first current names whose keys are in these ranges and match the pattern, if there is one.
CREATE OR REPLACE FUNCTION helper.names_in(
    p_namespace         text,
    p_starts            text[],
    p_ends              text[],
    p_pattern           text,
    p_with_placeholders boolean,
    p_limit             integer
) RETURNS name_registry.current_name[] LANGUAGE plpgsql AS $$
DECLARE
    v_names name_registry.current_name[] := '{}';
    v       name_registry.current_name;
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

-- The names that start exactly as typed, which are in the first `p_exact` ranges, and then the others.
CREATE OR REPLACE FUNCTION name_registry.search_names(
    p_namespace         text,
    p_key_scheme        text,
    p_starts            text[],
    p_ends              text[],
    p_exact             integer,
    p_pattern           text,
    p_with_placeholders boolean,
    p_limit             integer,
    OUT refusal         name_registry.reply,
    OUT names           name_registry.current_name[]
) LANGUAGE plpgsql AS $$
BEGIN
    refusal := helper.reading_refusal(p_namespace, p_key_scheme);
    names := helper.names_in(p_namespace, p_starts[:p_exact], p_ends[:p_exact], NULL, p_with_placeholders, p_limit);
    IF cardinality(names) < p_limit AND cardinality(p_starts) > p_exact THEN
        names := names || helper.names_in(
            p_namespace, p_starts[p_exact + 1:], p_ends[p_exact + 1:], p_pattern, p_with_placeholders,
            p_limit - cardinality(names)
        );
    END IF;
END $$;
