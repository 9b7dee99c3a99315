-- Current names. The first row of a list has the namespace's refusal, if there is one, and no value.

CREATE TYPE helper.current_name AS (owner text, name text, needs_name boolean, version bigint);
CREATE TYPE helper.name_reply AS (verdict helper.verdict, value helper.current_name);

CREATE TYPE helper.keyed_name AS (name_key text, current helper.current_name);

CREATE FUNCTION routine.lookup(p_namespace text, p_key_scheme text, p_name_key text, p_deadline timestamptz)
RETURNS helper.name_reply LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          helper.current_name;
BEGIN
    SELECT owner, name, needs_name, version INTO v FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_name_key AND state = 'current';
    RETURN ROW(helper.reading_refusal(p_namespace, p_key_scheme), v)::helper.name_reply;
END $$;

CREATE FUNCTION routine.lookup_many(p_namespace text, p_key_scheme text, p_name_keys text[], p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, value helper.keyed_name) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    RETURN NEXT;
    RETURN QUERY
    SELECT NULL::helper.verdict, ROW(name_key, ROW(owner, name, needs_name, version))::helper.keyed_name
    FROM unnest((SELECT p_name_keys)) AS wanted (key), LATERAL (
        SELECT * FROM name_registry.owners WHERE namespace = p_namespace AND name_key = key AND state = 'current' OFFSET 0
    ) AS found;
END $$;

CREATE FUNCTION routine.names_of(p_namespace text, p_owners text[], p_deadline timestamptz)
RETURNS SETOF helper.name_reply LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN NEXT ROW(helper.reading_refusal(p_namespace, NULL), NULL)::helper.name_reply;
    RETURN QUERY
    SELECT NULL::helper.verdict, ROW(owner, name, needs_name, version)::helper.current_name
    FROM unnest((SELECT p_owners)) AS wanted (id), LATERAL (
        SELECT * FROM name_registry.owners WHERE namespace = p_namespace AND owner = id AND state = 'current' OFFSET 0
    ) AS found;
END $$;
