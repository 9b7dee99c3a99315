-- The owner under every id that transfers and merges have given it, in lock order.
CREATE OR REPLACE FUNCTION helper.lineage(p_namespace text, p_owner text)
RETURNS TABLE (in_namespace text, as_owner text) LANGUAGE plpgsql AS $$
DECLARE
    v_namespaces text[] := ARRAY[p_namespace];
    v_owners     text[] := ARRAY[p_owner];
    v_next       integer := 1;
    v_namespace  text;
    v_owner      text;
    v            record;
BEGIN
    WHILE v_next <= cardinality(v_owners) LOOP
        v_namespace := v_namespaces[v_next];
        v_owner := v_owners[v_next];
        v_next := v_next + 1;
        FOR v IN
            SELECT peer_namespace AS namespace, peer_owner AS owner
            FROM name_registry.changes
            WHERE namespace = v_namespace AND owner = v_owner AND peer_namespace IS NOT NULL
            UNION ALL
            SELECT namespace, owner
            FROM name_registry.changes
            WHERE peer_namespace = v_namespace AND peer_owner = v_owner
        LOOP
            CONTINUE WHEN (v.namespace, v.owner) IN (SELECT * FROM unnest(v_namespaces, v_owners));
            v_namespaces := v_namespaces || v.namespace;
            v_owners := v_owners || v.owner;
        END LOOP;
    END LOOP;

    RETURN QUERY
    SELECT n, o FROM unnest(v_namespaces, v_owners) AS t (n, o) ORDER BY n COLLATE "C", o COLLATE "C";
END $$;

-- An id that an owner left behind is free only for that same owner, or two histories would mix.
CREATE OR REPLACE FUNCTION helper.is_coming_back(
    p_from name_registry.owners,
    p_to   name_registry.owners
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN p_to.state = 'moved'
        AND (p_to.namespace, p_to.owner) IN (SELECT * FROM helper.lineage(p_from.namespace, p_from.owner));
END $$;

-- The rows of several owners under all their ids, in lock order.
CREATE OR REPLACE FUNCTION helper.lineages(p_namespaces text[], p_owners text[])
RETURNS name_registry.owners[] LANGUAGE plpgsql AS $$
DECLARE
    v      record;
    v_rows name_registry.owners[] := '{}';
BEGIN
    FOR v IN
        SELECT DISTINCT l.in_namespace COLLATE "C" AS namespace, l.as_owner COLLATE "C" AS owner
        FROM unnest(p_namespaces, p_owners) AS t (namespace, owner),
             helper.lineage(t.namespace, t.owner) AS l
        ORDER BY 1, 2
    LOOP
        v_rows := v_rows || helper.owner_row(v.namespace, v.owner);
    END LOOP;
    RETURN v_rows;
END $$;

-- The namespace and all that were merged into it, however long ago.
CREATE OR REPLACE FUNCTION helper.with_predecessors(p_namespace text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_all    text[] := '{}';
    v_latest text[] := ARRAY[p_namespace];
BEGIN
    WHILE v_latest IS NOT NULL LOOP
        v_all := v_all || v_latest;
        SELECT array_agg(namespace) INTO v_latest FROM name_registry.namespaces
        WHERE state = 'merged' AND successor = ANY (v_latest);
    END LOOP;
    RETURN v_all;
END $$;

-- Of a name's keys under each scheme, the one that this namespace uses.
CREATE OR REPLACE FUNCTION helper.key_in(p_namespace text, p_schemes text[], p_name_keys text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_scheme text;
BEGIN
    SELECT key_scheme INTO v_scheme FROM name_registry.namespaces WHERE namespace = p_namespace;
    RETURN coalesce(p_name_keys[array_position(p_schemes, v_scheme)], '');
END $$;
