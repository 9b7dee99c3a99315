CREATE FUNCTION helper.passport_at(p_namespace text, p_owner text) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_passport  uuid;
BEGIN
    SELECT passport INTO v_passport FROM name_registry.passports WHERE namespace = v_namespace AND owner = p_owner;
    RETURN v_passport;
END $$;

CREATE FUNCTION helper.ids_with(p_passport uuid) RETURNS SETOF helper.peer LANGUAGE plpgsql AS $$
BEGIN
    IF p_passport IS NOT NULL THEN
        RETURN QUERY SELECT namespace, owner COLLATE "default" FROM name_registry.passports WHERE passport = p_passport;
    END IF;
END $$;

-- The owner under every id that transfers and merges have given it in this database, in lock order.
--
-- An id in another database may have been wiped and used again. So only a passport links ids through other databases. A
-- transfer counts only if both of its changes are in this database and it has no generation, which means that it needed
-- no verdict from another database.
CREATE FUNCTION helper.lineage(p_namespace text, p_owner text)
RETURNS TABLE (in_namespace text, as_owner text) LANGUAGE plpgsql AS $$
DECLARE
    v_namespaces text[] := ARRAY[p_namespace];
    v_owners     text[] := ARRAY[p_owner];
    v_next       integer := 1;
    v_namespace  text;
    v_owner      text;
    v_passport   uuid;
    v            record;
BEGIN
    WHILE v_next <= cardinality(v_owners) LOOP
        v_namespace := v_namespaces[v_next];
        v_owner := v_owners[v_next];
        v_passport := helper.passport_at(v_namespace, v_owner);
        v_next := v_next + 1;
        FOR v IN
            SELECT namespace, owner, bool_or(kind = 'merged') AS is_sure FROM (
                SELECT peer_namespace, peer_owner, kind, true FROM name_registry.changes
                WHERE namespace = v_namespace AND owner = v_owner AND peer_namespace IS NOT NULL AND (generation IS NULL OR kind = 'merged')
                UNION ALL
                SELECT namespace, owner, kind, false FROM name_registry.changes
                WHERE peer_namespace = v_namespace AND peer_owner = v_owner AND (generation IS NULL OR kind = 'merged')
            ) AS links (namespace, owner, kind, is_own)
            GROUP BY namespace, owner HAVING bool_or(kind = 'merged') OR (bool_or(is_own) AND NOT bool_and(is_own))
            UNION ALL
            SELECT namespace, owner, true FROM helper.ids_with(v_passport)
        LOOP
            -- After moves, the two changes can belong to the transfers of two different owners. Their passports then
            -- differ.
            CONTINUE WHEN NOT v.is_sure AND v_passport IS NOT NULL AND v_passport <> helper.passport_at(v.namespace, v.owner);
            CONTINUE WHEN (v.namespace, v.owner) IN (SELECT * FROM unnest(v_namespaces, v_owners));
            v_namespaces := v_namespaces || v.namespace;
            v_owners := v_owners || v.owner;
        END LOOP;
    END LOOP;

    RETURN QUERY
    SELECT n, o FROM unnest(v_namespaces, v_owners) AS t (n, o) ORDER BY n COLLATE "C", o COLLATE "C";
END $$;

-- The passports of these ids.
CREATE FUNCTION helper.passports_of(p_ids helper.owner[]) RETURNS uuid[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN array_remove(ARRAY(SELECT DISTINCT helper.passport_at(namespace, owner) FROM unnest(p_ids)), NULL);
END $$;

-- An id that an owner left behind is free only for that same owner. Otherwise the histories of two owners would mix.
CREATE FUNCTION helper.is_coming_back(p_known helper.peer, p_to helper.owner) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN p_to.state = 'moved' AND p_known.owner IS NOT NULL
        AND (p_to.namespace, p_to.owner) IN (SELECT * FROM helper.lineage(p_known.namespace, p_known.owner));
END $$;

-- The ids of the holds that are kept for an owner under any of its ids. A merge's copy of a hold has the same id as the
-- hold.
CREATE FUNCTION helper.holds_kept_for(p_namespace text, p_owner text) RETURNS uuid[] LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
    v_owner     text;
    v_ids       uuid[];
BEGIN
    FOR v_namespace, v_owner IN SELECT * FROM helper.lineage(p_namespace, p_owner) LOOP
        SELECT v_ids || array_agg(id) INTO v_ids FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = v_owner AND (helper.is_hold(kind) AND NOT is_for_actor_alone) IS TRUE;
    END LOOP;
    RETURN v_ids;
END $$;

-- Sets the owner of these holds to its id in this namespace. Holds in other namespaces do not change.
CREATE FUNCTION helper.link_holds(p_namespace text, p_owner text, p_ids uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_id        uuid;
BEGIN
    FOREACH v_id IN ARRAY coalesce(p_ids, '{}') LOOP
        UPDATE name_registry.claims SET owner = p_owner
        WHERE namespace = v_namespace AND id = v_id AND kind <> 'reserved' AND owner IS DISTINCT FROM p_owner;
    END LOOP;
END $$;

-- The rows of several owners under all their ids, in lock order.
CREATE FUNCTION helper.lineages(p_namespaces text[], p_owners text[])
RETURNS helper.owner[] LANGUAGE plpgsql AS $$
DECLARE
    v      record;
    v_rows helper.owner[] := '{}';
BEGIN
    FOR v IN
        SELECT DISTINCT l.in_namespace COLLATE "C" AS namespace, l.as_owner COLLATE "C" AS owner
        FROM unnest((SELECT p_namespaces), (SELECT p_owners)) AS t (namespace, owner),
             helper.lineage(t.namespace, t.owner) AS l
        ORDER BY 1, 2
    LOOP
        v_rows := v_rows || helper.owner_row(v.namespace, v.owner);
    END LOOP;
    RETURN v_rows;
END $$;

-- These namespaces and all that were merged into them, however long ago.
CREATE FUNCTION helper.with_predecessors(p_namespaces text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_all    text[] := '{}';
    v_latest text[] := p_namespaces;
BEGIN
    WHILE v_latest IS NOT NULL LOOP
        v_all := v_all || v_latest;
        SELECT array_agg(namespace) INTO v_latest FROM name_registry.namespaces
        WHERE state = 'merged' AND successor = ANY (v_latest);
    END LOOP;
    RETURN v_all;
END $$;

-- The namespace, then the namespace that it was merged into, and so on.
CREATE FUNCTION helper.with_successors(p_namespace text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_all text[] := '{}';
BEGIN
    WHILE p_namespace IS NOT NULL LOOP
        v_all := v_all || p_namespace;
        SELECT successor INTO p_namespace FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'merged';
    END LOOP;
    RETURN v_all;
END $$;

-- Takes a name's key under each key scheme, and returns the key for this namespace's scheme.
CREATE FUNCTION helper.key_in(p_namespace text, p_schemes text[], p_name_keys text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_scheme text := helper.key_scheme_of(p_namespace);
BEGIN
    RETURN coalesce((SELECT key FROM unnest(p_schemes, p_name_keys) AS keys (scheme, key) WHERE scheme = v_scheme), '');
END $$;
