-- Completes a stem to a placeholder that nobody has. Any other name is returned as it is.
CREATE FUNCTION helper.with_placeholder(p_namespace text, p_wanted helper.wanted)
RETURNS helper.wanted LANGUAGE plpgsql AS $$
DECLARE
    -- Each is its own key under every scheme, and without vowels they spell no word.
    c_alphabet CONSTANT text := 'bcdfghjkpqstvwxz23456789';
    v_suffix   text;
    v          helper.wanted;
BEGIN
    IF p_wanted.form IS DISTINCT FROM 'stem' THEN
        RETURN p_wanted;
    END IF;

    FOR v_attempt IN 1 .. 10000 LOOP
        v_suffix := '';
        FOR i IN 1 .. p_wanted.to_draw LOOP
            -- It starts with a letter, so that no tagged name can equal it.
            v_suffix := v_suffix || substr(c_alphabet, 1 + floor(random() * CASE i WHEN 1 THEN 16 ELSE 24 END)::integer, 1);
        END LOOP;
        v := helper.as_wanted(p_wanted.name || v_suffix, p_wanted.name_key || v_suffix, p_wanted.look_key || v_suffix, 'placeholder');
        IF (helper.name_refusal(p_namespace, NULL, v)).outcome IS NULL THEN
            RETURN v;
        END IF;
    END LOOP;
    RAISE program_limit_exceeded USING MESSAGE = 'no placeholder is free: let the policy take longer names';
END $$;
