-- An export goes to a player, so it names no other account and has no note of the staff's.
CREATE OR REPLACE FUNCTION helper.exported(c name_registry.claims, p_account text)
RETURNS name_registry.claim LANGUAGE plpgsql STABLE AS $$
BEGIN
    c.actor := CASE WHEN c.actor = p_account THEN p_account END;
    c.placed_by := CASE WHEN c.placed_by = p_account THEN p_account END;
    c.reason := NULL;
    RETURN helper.as_claim(c);
END $$;

CREATE OR REPLACE FUNCTION helper.exported(c name_registry.changes, p_account text)
RETURNS name_registry.change LANGUAGE plpgsql STABLE AS $$
BEGIN
    c.actor := CASE WHEN c.actor = p_account THEN p_account END;
    c.reason := NULL;
    RETURN helper.as_change(c);
END $$;

-- Everything kept about the owners under all their ids, and about the account if one is given.
-- A row can be returned twice, once for its owner and once for its actor.
CREATE OR REPLACE FUNCTION name_registry.export(
    p_actor      text,
    p_namespaces text[],
    p_owners     text[],
    OUT unknown_owner boolean,
    OUT claims   name_registry.claim[],
    OUT changes  name_registry.change[],
    OUT requests name_registry.kept_request[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text;
    o           name_registry.owners;
    v_claim     name_registry.claims;
    v_change    name_registry.changes;
    v_request   name_registry.kept_request;
BEGIN
    unknown_owner := false;
    claims := '{}';
    changes := '{}';
    requests := '{}';

    FOREACH o IN ARRAY helper.lineages(p_namespaces, p_owners) LOOP
        unknown_owner := unknown_owner OR o.version IS NULL;
        IF o.name IS NOT NULL THEN
            claims := claims || helper.as_claim(o);
        END IF;
        FOR v_claim IN SELECT * FROM name_registry.claims WHERE namespace = o.namespace AND owner = o.owner LOOP
            claims := claims || helper.exported(v_claim, p_actor);
        END LOOP;
        FOR v_change IN SELECT * FROM name_registry.changes WHERE namespace = o.namespace AND owner = o.owner LOOP
            changes := changes || helper.exported(v_change, p_actor);
        END LOOP;
    END LOOP;

    FOREACH v_namespace IN ARRAY helper.namespaces_of(p_actor) LOOP
        FOR v_claim IN
            SELECT * FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor
            UNION ALL
            SELECT * FROM name_registry.claims WHERE namespace = v_namespace AND placed_by = p_actor
        LOOP
            claims := claims || helper.exported(v_claim, p_actor);
        END LOOP;
        FOR v_change IN SELECT * FROM name_registry.changes WHERE namespace = v_namespace AND actor = p_actor LOOP
            changes := changes || helper.exported(v_change, p_actor);
        END LOOP;
        FOR v_request IN
            SELECT namespace, request_id, false, ends_at FROM name_registry.requests
            WHERE namespace = v_namespace AND actor = p_actor AND part = 0
            UNION ALL
            SELECT namespace, action, true, rested_at FROM name_registry.rates
            WHERE namespace = v_namespace AND actor = p_actor
        LOOP
            requests := requests || v_request;
        END LOOP;
    END LOOP;
END $$;
