CREATE OR REPLACE FUNCTION helper.exported(r name_registry.hold_records, p_account text, p_owners name_registry.owners[])
RETURNS name_registry.hold_record LANGUAGE plpgsql STABLE AS $$
BEGIN
    r.actor := CASE WHEN r.actor = p_account THEN p_account END;
    r.account := CASE WHEN r.account = p_account THEN p_account END;
    r.owner := (SELECT owner FROM unnest(p_owners) WHERE namespace = r.namespace AND owner = r.owner);
    r.reason := NULL;
    RETURN helper.as_hold_record(r);
END $$;

-- An export that says which of the owners are unknown, and has the records of holds.
CREATE OR REPLACE FUNCTION name_registry.export_known(
    p_actor      text,
    p_namespaces text[],
    p_owners     text[],
    OUT unknown  bigint[],
    OUT claims   name_registry.claim[],
    OUT changes  name_registry.change[],
    OUT requests name_registry.kept_request[],
    OUT records  name_registry.hold_record[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_owners    name_registry.owners[] := helper.lineages(p_namespaces, p_owners);
    v_namespace text;
    v_owner     text;
    v_account   text;
    r           name_registry.hold_records;
BEGIN
    unknown := helper.unknown_owners(p_namespaces, p_owners);
    SELECT e.claims, e.changes, e.requests INTO claims, changes, requests
    FROM name_registry.export(p_actor, p_namespaces, p_owners) AS e;

    records := '{}';
    FOR v_namespace, v_owner, v_account IN
        SELECT namespace, owner, NULL FROM unnest(v_owners)
        UNION ALL SELECT unnest(helper.namespaces_of(p_actor)), NULL, p_actor
    LOOP
        FOR r IN
            SELECT * FROM name_registry.hold_records WHERE namespace = v_namespace AND owner = v_owner
            UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = v_namespace AND left_by = v_owner
            UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = v_namespace AND account = v_account
            UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = v_namespace AND actor = v_account
        LOOP
            records := records || helper.exported(r, p_actor, v_owners);
        END LOOP;
    END LOOP;
END $$;
