CREATE OR REPLACE FUNCTION name_registry.search_names(
    p_namespace  text,
    p_key_scheme text,
    p_from       text,
    p_below      text,
    p_after      text,
    p_limit      integer,
    OUT refusal  name_registry.reply,
    OUT names    name_registry.current_name[]
) LANGUAGE plpgsql AS $$
BEGIN
    refusal := helper.namespace_refusal(p_namespace, p_key_scheme);
    refusal := CASE WHEN refusal.outcome <> 'paused' THEN refusal END;
    names := (name_registry.search(p_namespace, p_from, p_below, p_after, p_limit)).names;
END $$;
