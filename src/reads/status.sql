-- The live claims that are kept for a party, as its player may see them.
CREATE FUNCTION helper.claims_for(p_namespace text, p_party helper.party) RETURNS helper.right[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_now    timestamptz := clock_timestamp();
    v_claims helper.right[] := '{}';
    c        name_registry.claims;
BEGIN
    FOR c IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_party.account
        UNION ALL
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_party.owner AND NOT is_for_actor_alone
        ORDER BY name_key, kind
    LOOP
        CONTINUE WHEN c.kind IN ('barred', 'unnamed', 'shown') OR NOT helper.is_live(c.kind, c.ends_at, v_now);
        v_claims := v_claims || helper.for_a_player(helper.claim_as_right(c), p_party.account);
    END LOOP;
    RETURN v_claims;
END $$;

-- What a rename screen shows. The first row is about the owner, and each of the others has a claim.
CREATE FUNCTION routine.status(p_namespace text, p_key_scheme text, p_party helper.party, p_cooldown interval, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, current helper.current_name, cooldown_until timestamptz, claim helper.right)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    o          helper.owner := helper.owner_row(p_namespace, p_party.owner);
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    IF o.state = 'current' THEN
        current := ROW(o.owner, o.name, o.needs_name, o.version);
        cooldown_until := (helper.cooldown_refusal(o, p_cooldown)).until;
    END IF;
    RETURN NEXT;

    current := NULL;
    cooldown_until := NULL;
    FOREACH claim IN ARRAY helper.claims_for(p_namespace, p_party) LOOP
        RETURN NEXT;
    END LOOP;
END $$;
