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
    c_alphabet CONSTANT text := 'bcdfghjkpqstvwxz23456789';
    v_suffix   text;
    v          name_registry.wanted;
BEGIN
    IF starts_with(p_wanted.form, 'stem') IS NOT TRUE THEN
        RETURN p_wanted;
    END IF;

    FOR v_attempt IN 1 .. 10000 LOOP
        v_suffix := '';
        FOR i IN 1 .. coalesce(nullif(substr(p_wanted.form, 6), '')::integer, 9) LOOP
            -- It starts with a letter, so that no tagged name can equal it.
            v_suffix := v_suffix || substr(c_alphabet, 1 + floor(random() * CASE i WHEN 1 THEN 16 ELSE 24 END)::integer, 1);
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

-- The owners that only look like this name, and have not changed since before a time.
CREATE OR REPLACE FUNCTION helper.twins_before(p_namespace text, p_wanted name_registry.wanted, p_time timestamptz)
RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        SELECT owner FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current'
          AND (changed_at < p_time AND name_key <> p_wanted.name_key) IS TRUE
    );
END $$;

-- The name that the host took from an owner that still has the placeholder that it got instead.
CREATE OR REPLACE FUNCTION helper.lost_name(o name_registry.owners) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
    v_name      text;
BEGIN
    SELECT old_name INTO v_name FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = o.owner AND version = o.version AND kind = 'displaced' AND needs_name;
    RETURN v_name;
END $$;

-- The form 'retired' is a name that today's policy refuses, though not for a word. A subject may have
-- it all the same if it is held for that subject, or was taken from its owner, letter for letter.
CREATE OR REPLACE FUNCTION helper.judge_retired(
    p_namespace text,
    p_subject   name_registry.subject,
    p_wanted    name_registry.wanted
) RETURNS name_registry.wanted LANGUAGE sql AS $$
    SELECT CASE WHEN p_wanted.form <> 'retired' THEN p_wanted ELSE ROW(
        p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        CASE WHEN helper.is_held_as_spelt(p_namespace, p_subject.actor, p_subject.owner, p_wanted, clock_timestamp())
                  OR helper.lost_name(helper.owner_row(p_namespace, p_subject.owner)) = p_wanted.name
             THEN 'exact' ELSE 'invalid' END
    )::name_registry.wanted END
$$;
