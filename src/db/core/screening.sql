-- Word lists live in the server, so a name that only the database knows is sent back to be looked at.
-- Returns 'unscreened' with the name until the server has done that, and 'invalid' if it is banned.
CREATE OR REPLACE FUNCTION helper.screening_refusal(p_screening name_registry.screening, p_name text)
RETURNS name_registry.reply LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN p_screening.words IS NULL THEN NULL
        WHEN p_screening.name IS DISTINCT FROM p_name THEN helper.answer('unscreened', p_texts => ARRAY[p_name])
        WHEN p_screening.is_banned THEN helper.answer('invalid')
    END
$$;
