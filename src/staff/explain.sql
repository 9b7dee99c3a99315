-- Every live claim on either key of a name or on its readings, and the namespace's refusal if it has one.
CREATE OR REPLACE FUNCTION name_registry.explain(
    p_namespace  text,
    p_key_scheme text,
    p_wanted     name_registry.wanted,
    OUT closure  name_registry.reply,
    OUT claims   name_registry.claim[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_plain name_registry.wanted;
BEGIN
    closure := helper.namespace_refusal(p_namespace, p_key_scheme);
    claims := CASE WHEN helper.needs_tag(p_wanted.form) THEN '{}' ELSE helper.claims_on(p_namespace, p_wanted) END;
    IF helper.has_part(p_wanted) THEN
        claims := claims || helper.claims_on(p_namespace, helper.part_of(p_wanted));
    END IF;
    FOREACH v_plain IN ARRAY helper.readings_in_use(p_namespace, p_wanted) LOOP
        claims := claims || ARRAY(
            SELECT c FROM unnest(helper.claims_on(p_namespace, v_plain)) AS c WHERE c <> ALL (claims)
        );
    END LOOP;
END $$;
