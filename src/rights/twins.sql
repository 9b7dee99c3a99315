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

-- Whether the look-alike `r` may stand beside a name that `p_owner` takes. It may if it was there before that owner lost
-- the name. It may stand beside a held name if an import put it there, but not if the holder could have made it.
CREATE FUNCTION helper.may_stand_beside(r helper.right, p_owner text, p_name_key text, p_is_held boolean, p_lost_at timestamptz)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := r.namespace;
    v_twin      helper.owner;
BEGIN
    IF NOT p_is_held AND p_lost_at IS NULL THEN
        RETURN false;
    END IF;
    v_twin := helper.owner_row(v_namespace, r.owner);
    RETURN (v_twin.changed_at < p_lost_at) IS TRUE OR (p_is_held AND (
        helper.was_imported(v_namespace, r.owner, r.name_key, v_twin.version)
        OR (helper.was_imported(v_namespace, r.owner, r.name_key) AND helper.was_imported(v_namespace, p_owner, p_name_key))
    ));
END $$;
