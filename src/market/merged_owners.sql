CREATE TYPE helper.acted_for AS (account text, owner text);

-- The owners that these accounts acted for before merges brought them here, under the ids that they have here. That
-- history is in other namespaces, which `sell` cannot read on Citus.
CREATE FUNCTION routine.merged_owners(p_namespace text, p_accounts text[], p_deadline timestamptz)
RETURNS SETOF helper.acted_for LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_account  text;
    v_ids      helper.peer[];
    v_next     integer;
    v_id       helper.peer;
    v          record;
BEGIN
    FOREACH v_account IN ARRAY p_accounts LOOP
        v_ids := '{}';
        FOR v IN SELECT DISTINCT namespace, owner FROM name_registry.changes WHERE actor = v_account AND namespace <> p_namespace LOOP
            v_ids := v_ids || helper.as_peer(v.namespace, v.owner);
        END LOOP;

        v_next := 1;
        WHILE v_next <= cardinality(v_ids) LOOP
            v_id := v_ids[v_next];
            v_next := v_next + 1;
            FOR v IN
                SELECT namespace, owner FROM name_registry.changes
                WHERE peer_namespace = v_id.namespace AND peer_owner = v_id.owner AND kind = 'merged'
            LOOP
                IF v.namespace = p_namespace THEN
                    RETURN NEXT ROW(v_account, v.owner)::helper.acted_for;
                ELSIF helper.as_peer(v.namespace, v.owner) <> ALL (v_ids) THEN
                    v_ids := v_ids || helper.as_peer(v.namespace, v.owner);
                END IF;
            END LOOP;
        END LOOP;
    END LOOP;
END $$;
