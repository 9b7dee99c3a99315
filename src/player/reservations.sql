CREATE TYPE helper.reservation AS (id uuid, name text, name_key text, look_key text, ends_at timestamptz, words text);

-- The subject's reservation, if the token matches it.
CREATE FUNCTION helper.reservation_for(p_namespace text, p_subject helper.subject, p_token_hash bytea)
RETURNS helper.reservation LANGUAGE plpgsql STABLE AS $$
DECLARE
    v helper.reservation;
BEGIN
    SELECT id, name, name_key, look_key, ends_at, words INTO v FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved' AND (
        p_token_hash = ANY (token_hashes) AND new_kind IS NOT DISTINCT FROM p_subject.new_kind
        -- A reservation made before the owner had an id fits whatever id it gets.
        AND (owner IS NULL OR owner = p_subject.owner)
    ) IS TRUE;
    RETURN v;
END $$;
