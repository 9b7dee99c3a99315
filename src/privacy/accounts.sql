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
        LIMIT 1;
        IF FOUND THEN
            v_found := v_found || v_namespace;
        END IF;
    END LOOP;
    RETURN v_found;
END $$;
