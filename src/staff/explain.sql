-- Every live claim on either key of a name, and the namespace's refusal if it has one.
CREATE OR REPLACE FUNCTION name_registry.explain(
    p_namespace  text,
    p_key_scheme text,
    p_wanted     name_registry.wanted,
    OUT closure  name_registry.reply,
    OUT claims   name_registry.claim[]
) LANGUAGE plpgsql AS $$
BEGIN
    closure := helper.namespace_refusal(p_namespace, p_key_scheme);
    claims := helper.claims_on(p_namespace, p_wanted);
END $$;
