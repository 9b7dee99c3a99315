-- Gives an owner a passport under all its ids here, unless it has one, and returns it.
CREATE FUNCTION helper.issue_passport(p_namespace text, p_owner text) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_ids       helper.owner[] := helper.lineages(ARRAY[p_namespace], ARRAY[p_owner]);
    v_passport  uuid := coalesce((helper.passports_of(v_ids))[1], gen_random_uuid());
    v_namespace text COLLATE "C";
    v_owner     text;
BEGIN
    FOR v_namespace, v_owner IN SELECT namespace, owner FROM unnest(v_ids) LOOP
        INSERT INTO name_registry.passports VALUES (v_passport, v_namespace, v_owner) ON CONFLICT DO NOTHING;
        -- If two transactions issue a passport at once, the second waits at the first id, and then goes on with the
        -- first one's passport.
        v_passport := helper.passport_at(v_namespace, v_owner);
    END LOOP;
    RETURN v_passport;
END $$;

CREATE FUNCTION routine.ids_with_passport(p_passport uuid, p_deadline timestamptz) RETURNS SETOF helper.peer LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY SELECT * FROM helper.ids_with(p_passport) ORDER BY namespace, owner COLLATE "C";
END $$;
