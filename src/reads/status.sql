-- What a rename screen shows of an owner or of an account. It is for a player, as an export is.
CREATE OR REPLACE FUNCTION name_registry.status(
    p_namespace       text,
    p_rules           name_registry.rules,
    p_party           name_registry.subject,
    OUT refusal       name_registry.reply,
    OUT borne         name_registry.current_name,
    OUT cooldown_end  timestamptz,
    OUT lost_name     text,
    OUT claims        name_registry.claim[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
    o     name_registry.owners := helper.owner_row(p_namespace, p_party.owner);
    c     name_registry.claims;
BEGIN
    refusal := helper.reading_refusal(p_namespace, p_rules.key_scheme);
    IF o.state = 'current' THEN
        borne := helper.as_current_name(o);
        cooldown_end := (helper.cooldown_refusal(p_rules, o, v_now)).moment;
        lost_name := helper.lost_name(o);
    END IF;

    claims := '{}';
    FOR c IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_party.actor
        UNION ALL
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_party.owner
        ORDER BY name_key, kind
    LOOP
        CONTINUE WHEN c.kind = 'blocked' OR NOT helper.is_live(c.kind, c.ends_at, v_now)
            OR (p_party.actor IS NULL AND NOT helper.is_for_its_owner(c.kind, c.world));
        claims := claims || helper.exported(c, p_party.actor);
    END LOOP;
END $$;
