-- The namespaces that know anything of an account.
CREATE OR REPLACE FUNCTION helper.namespaces_of(p_actor text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    v_found     text[] := '{}';
BEGIN
    FOR v_namespace IN SELECT namespace FROM name_registry.namespaces WHERE p_actor IS NOT NULL ORDER BY 1 LOOP
        PERFORM FROM name_registry.changes WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.requests WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.rates WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.claims
                  WHERE namespace = v_namespace AND placed_by = p_actor
        UNION ALL SELECT FROM name_registry.hold_records WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.hold_records WHERE namespace = v_namespace AND account = p_actor
        LIMIT 1;
        IF FOUND THEN
            v_found := v_found || v_namespace;
        END IF;
    END LOOP;
    RETURN v_found;
END $$;

-- The indexes, from 0, of the listed owners that the registry has never had.
CREATE OR REPLACE FUNCTION helper.unknown_owners(p_namespaces text[], p_owners text[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_indexes bigint[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(p_owners) LOOP
        IF (helper.owner_row(p_namespaces[i], p_owners[i])).version IS NULL THEN
            v_indexes := v_indexes || (i - 1)::bigint;
        END IF;
    END LOOP;
    RETURN v_indexes;
END $$;
