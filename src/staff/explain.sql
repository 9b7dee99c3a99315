-- Every live claim on either key of a name, and the namespace's refusal if it has one.
CREATE OR REPLACE FUNCTION name_registry.explain(
    p_namespace  text,
    p_key_scheme text,
    p_wanted     name_registry.wanted,
    OUT closure  name_registry.reply,
    OUT claims   name_registry.claim[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_now   timestamptz := clock_timestamp();
    v_owner name_registry.owners;
    v_claim name_registry.claims;
BEGIN
    closure := helper.namespace_refusal(p_namespace, p_key_scheme);
    claims := '{}';

    FOR v_owner IN
        SELECT * FROM name_registry.owners
        WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current'
        UNION
        SELECT * FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
        ORDER BY name_key
    LOOP
        claims := claims || helper.as_claim(v_owner);
    END LOOP;

    FOR v_claim IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_wanted.name_key
        UNION
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND look_key = p_wanted.look_key
        ORDER BY name_key, kind
    LOOP
        IF helper.is_live(v_claim.kind, v_claim.ends_at, v_now) THEN
            claims := claims || helper.as_claim(v_claim);
        END IF;
    END LOOP;
END $$;
