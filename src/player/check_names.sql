-- For each name, 'available' or what a stranger would be told. Advice only: it takes no lock.
CREATE OR REPLACE FUNCTION name_registry.check_names(
    p_namespace  text,
    p_key_scheme text,
    p_name_keys  text[],
    p_look_keys  text[],
    p_forms      text[] DEFAULT NULL
) RETURNS name_registry.reply[] LANGUAGE plpgsql AS $$
DECLARE
    v_refusal name_registry.reply := helper.namespace_refusal(p_namespace, p_key_scheme);
    v_replies name_registry.reply[] := '{}';
    v_wanted  name_registry.wanted;
BEGIN
    FOR i IN 1 .. cardinality(p_name_keys) LOOP
        IF v_refusal.outcome IS NOT NULL THEN
            v_replies := v_replies || v_refusal;
        ELSIF helper.bearer(p_namespace, p_name_keys[i]) IS NOT NULL AND helper.needs_tag(p_forms[i]) IS NOT TRUE THEN
            v_replies := v_replies || helper.answer('taken');
        ELSE
            v_wanted := ROW(NULL::text, p_name_keys[i], p_look_keys[i], coalesce(p_forms[i], 'exact'));
            v_wanted := helper.tagged(p_namespace, NULL, v_wanted);
            v_replies := v_replies || coalesce(
                helper.obstacle(p_namespace, NULL, NULL, v_wanted, clock_timestamp()), helper.answer('available')
            );
        END IF;
    END LOOP;
    RETURN v_replies;
END $$;
