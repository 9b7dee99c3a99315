-- Changes, newest first.

CREATE FUNCTION helper.changes_of_owner(p_namespace text, p_owner text, p_before bigint, p_limit integer)
RETURNS SETOF helper.change LANGUAGE plpgsql STABLE AS $$
DECLARE
    c name_registry.changes;
BEGIN
    FOR c IN
        SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND owner = p_owner AND version < p_before
        ORDER BY version DESC LIMIT p_limit
    LOOP
        RETURN NEXT helper.as_change(c);
    END LOOP;
END $$;

CREATE FUNCTION routine.history(p_namespace text, p_owner text, p_before bigint, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_change   helper.change;
BEGIN
    RETURN NEXT helper.absence_refusal(p_namespace);
    FOR v_change IN SELECT * FROM helper.changes_of_owner(p_namespace, p_owner, p_before, p_limit) LOOP
        RETURN NEXT helper.answer(NULL, p_change => v_change);
    END LOOP;
END $$;

-- The changes that gave or took a name. A page starts before the change that `p_owner` had at the time `p_before`.
CREATE FUNCTION helper.changes_of_name(p_namespace text, p_name_key text, p_before timestamptz, p_owner text, p_limit integer)
RETURNS SETOF helper.change LANGUAGE plpgsql STABLE AS $$
DECLARE
    c name_registry.changes;
BEGIN
    FOR c IN
        SELECT * FROM (
            SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND old_key = p_name_key
              -- An owner that arrives or is restored does not leave its old name in this namespace.
              AND kind NOT IN ('merged', 'moved_in', 'restored')
            UNION
            SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND new_key = p_name_key
        ) AS either
        WHERE p_before IS NULL OR (changed_at, owner) < (p_before, p_owner)
        ORDER BY changed_at DESC, owner DESC LIMIT p_limit
    LOOP
        RETURN NEXT helper.as_change(c);
    END LOOP;
END $$;

-- A merged namespace still answers for its history.
CREATE FUNCTION routine.name_history(
    p_namespace  text,
    p_key_scheme text,
    p_name_key   text,
    p_before     timestamptz,
    p_owner      text,
    p_limit      integer,
    p_deadline   timestamptz
) RETURNS SETOF helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_stored   text := helper.key_scheme_of(p_namespace);
    v_change   helper.change;
BEGIN
    RETURN NEXT helper.absence_refusal(p_namespace);
    IF v_stored <> p_key_scheme THEN
        RETURN NEXT helper.answer('key_mismatch', p_stored_scheme => v_stored, p_configured_scheme => p_key_scheme);
    END IF;
    FOR v_change IN SELECT * FROM helper.changes_of_name(p_namespace, p_name_key, p_before, p_owner, p_limit) LOOP
        RETURN NEXT helper.answer(NULL, p_change => v_change);
    END LOOP;
END $$;
