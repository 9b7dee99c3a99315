-- The namespaces that know anything of an account.
CREATE FUNCTION helper.namespaces_of(p_actor text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    v_found     text[] := '{}';
BEGIN
    FOR v_namespace IN SELECT namespace FROM name_registry.namespaces WHERE p_actor IS NOT NULL ORDER BY 1 LOOP
        PERFORM FROM name_registry.changes WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.requests WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.rates WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.claims WHERE namespace = v_namespace AND coalesce(placed_by, charged_to) = p_actor
        UNION ALL SELECT FROM name_registry.claims WHERE namespace = v_namespace AND kind = 'prepared' AND hold_account = p_actor
        UNION ALL SELECT FROM name_registry.hold_records WHERE namespace = v_namespace AND actor = p_actor
        UNION ALL SELECT FROM name_registry.hold_records WHERE namespace = v_namespace AND account = p_actor
        LIMIT 1;
        IF FOUND THEN
            v_found := v_found || v_namespace;
        END IF;
    END LOOP;
    RETURN v_found;
END $$;

-- The listed owners that the registry has never had.
CREATE FUNCTION helper.unknown_owners(p_namespaces text[], p_owners text[]) RETURNS helper.peer[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT helper.as_peer(namespace, owner) FROM unnest(p_namespaces, p_owners) AS listed (namespace, owner)
        WHERE (helper.owner_row(namespace, owner)).version IS NULL
    );
END $$;
