CREATE OR REPLACE FUNCTION helper.name_of(o name_registry.owners)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        o.name, o.name_key, o.look_key, CASE WHEN o.needs_name THEN 'placeholder' ELSE 'exact' END
    )::name_registry.wanted
$$;

CREATE OR REPLACE FUNCTION helper.name_of(c name_registry.claims)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(c.name, c.name_key, c.look_key, 'exact')::name_registry.wanted
$$;

-- Completes a stem to a placeholder that nobody has; returns any other name as it is. No player
-- can want a placeholder, so it needs no lock. The form 'stem 5' asks for five random characters.
CREATE OR REPLACE FUNCTION helper.complete(p_namespace text, p_wanted name_registry.wanted)
RETURNS name_registry.wanted LANGUAGE plpgsql AS $$
DECLARE
    -- Each is its own key under every scheme, and without vowels they spell no word.
    c_alphabet CONSTANT text := '23456789bcdfghjkpqstvwxz';
    v_suffix   text;
    v          name_registry.wanted;
BEGIN
    IF starts_with(p_wanted.form, 'stem') IS NOT TRUE THEN
        RETURN p_wanted;
    END IF;

    FOR v_attempt IN 1 .. 10000 LOOP
        v_suffix := '';
        FOR i IN 1 .. coalesce(nullif(substr(p_wanted.form, 6), '')::integer, 9) LOOP
            v_suffix := v_suffix || substr(c_alphabet, 1 + floor(random() * 24)::integer, 1);
        END LOOP;
        v := ROW(
            p_wanted.name || v_suffix, p_wanted.name_key || v_suffix, p_wanted.look_key || v_suffix,
            'placeholder'
        );
        IF (helper.obstacle(p_namespace, NULL, NULL, v, clock_timestamp())).outcome IS NULL THEN
            RETURN v;
        END IF;
    END LOOP;
    RAISE program_limit_exceeded USING MESSAGE = 'no placeholder is free: let the policy take longer names';
END $$;

-- The owners with this look that have not changed since before a time.
CREATE OR REPLACE FUNCTION helper.twins_before(p_namespace text, p_look_key text, p_time timestamptz)
RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT owner FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_look_key AND state = 'current' AND changed_at < p_time
    );
END $$;
