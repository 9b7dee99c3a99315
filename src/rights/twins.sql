-- Look-alikes that may stand side by side, because no player made them.

-- Whether an import or a merge gave the owner this name. It must have done so at that version or after that time, if either is given.
CREATE FUNCTION helper.was_imported(
    p_namespace text,
    p_owner     text,
    p_name_key  text,
    p_version   bigint DEFAULT NULL,
    p_after     timestamptz DEFAULT NULL
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = p_owner
      AND (kind IN ('imported', 'merged') AND new_key = p_name_key
           AND (version = coalesce(p_version, version) OR changed_at > p_after)) IS TRUE;
    RETURN FOUND;
END $$;

-- Whether `p_owner` may take a name although the look-alike `r` exists. It may if the look-alike was there before the
-- owner lost the name. It also may if an import brought the look-alike, and the name is held for the owner or was lost
-- in a merged world. That second case does not apply if the holder could have made the look-alike itself.
CREATE FUNCTION helper.may_stand_beside(r helper.right, p_owner text, p_hold helper.right, p_loss helper.right)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := r.namespace;
    v_name_key  text := coalesce(p_hold.name_key, CASE WHEN p_loss.lost_in = 'merged_world' THEN p_loss.name_key END);
    v_twin      helper.owner;
BEGIN
    IF v_name_key IS NULL AND p_loss.since IS NULL THEN
        RETURN false;
    END IF;
    v_twin := helper.owner_row(v_namespace, r.owner);
    RETURN (v_twin.changed_at < p_loss.since) IS TRUE OR (v_name_key IS NOT NULL AND (
        helper.was_imported(v_namespace, r.owner, r.name_key, v_twin.version, p_hold.since)
        OR (helper.was_imported(v_namespace, r.owner, r.name_key) AND helper.was_imported(v_namespace, p_owner, v_name_key))
    ));
END $$;
