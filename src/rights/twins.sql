-- Look-alikes that may stand side by side, because no player made them.

-- Whether an import or a merge gave the owner this name, at that version if one is given.
CREATE FUNCTION helper.was_imported(p_namespace text, p_owner text, p_name_key text, p_version bigint DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = p_owner
      AND (kind IN ('imported', 'merged') AND new_key = p_name_key AND version = coalesce(p_version, version)) IS TRUE;
    RETURN FOUND;
END $$;

-- Whether the look-alike `r` may stand beside a held name that `p_owner` takes again. It may if an import put it
-- there, or if it was there before the host took the name away, but not if the holder could have made it.
CREATE FUNCTION helper.is_old_twin(r helper.right, p_owner text, p_name_key text, p_lost_at timestamptz)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := r.namespace;
    v_twin      helper.owner := helper.owner_row(v_namespace, r.owner);
BEGIN
    RETURN helper.was_imported(v_namespace, r.owner, r.name_key, v_twin.version)
        OR (helper.was_imported(v_namespace, r.owner, r.name_key) AND helper.was_imported(v_namespace, p_owner, p_name_key))
        OR (v_twin.changed_at < p_lost_at) IS TRUE;
END $$;

-- The owners that only look like this name, and have not changed since before a time.
CREATE FUNCTION helper.twins_before(p_namespace text, p_wanted helper.wanted, p_time timestamptz)
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT owner FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
          AND (changed_at < p_time AND name_key <> p_wanted.name_key) IS TRUE
    );
END $$;
