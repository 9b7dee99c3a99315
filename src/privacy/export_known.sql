-- An export that says which of the owners are unknown.
CREATE OR REPLACE FUNCTION name_registry.export_known(
    p_actor      text,
    p_namespaces text[],
    p_owners     text[],
    OUT unknown  bigint[],
    OUT claims   name_registry.claim[],
    OUT changes  name_registry.change[],
    OUT requests name_registry.kept_request[]
) LANGUAGE plpgsql AS $$
BEGIN
    unknown := helper.unknown_owners(p_namespaces, p_owners);
    SELECT e.claims, e.changes, e.requests INTO claims, changes, requests
    FROM name_registry.export(p_actor, p_namespaces, p_owners) AS e;
END $$;
