CREATE OR REPLACE FUNCTION name_registry.name_of(o name_registry.owners)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        o.name, o.name_key, o.look_key, CASE WHEN o.needs_name THEN 'placeholder' ELSE 'exact' END
    )::name_registry.wanted
$$;

CREATE OR REPLACE FUNCTION name_registry.name_of(c name_registry.claims)
RETURNS name_registry.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(c.name, c.name_key, c.look_key, 'exact')::name_registry.wanted
$$;

-- Completes a stem to a placeholder that nobody has; returns any other name as it is. No player
-- can want a placeholder, so it needs no lock.
CREATE OR REPLACE FUNCTION name_registry.complete(p_namespace text, p_wanted name_registry.wanted)
RETURNS name_registry.wanted LANGUAGE plpgsql AS $$
DECLARE
    -- Each is its own key under every scheme, and without vowels they spell no word.
    c_alphabet CONSTANT text := '23456789bcdfghjkpqstvwxz';
    v_suffix   text;
    v          name_registry.wanted;
BEGIN
    IF p_wanted.form IS DISTINCT FROM 'stem' THEN
        RETURN p_wanted;
    END IF;

    LOOP
        v_suffix := '';
        FOR i IN 1 .. 9 LOOP
            v_suffix := v_suffix || substr(c_alphabet, 1 + floor(random() * 24)::integer, 1);
        END LOOP;
        v := ROW(
            p_wanted.name || v_suffix, p_wanted.name_key || v_suffix, p_wanted.look_key || v_suffix,
            'placeholder'
        );
        EXIT WHEN (name_registry.obstacle(p_namespace, NULL, NULL, v, clock_timestamp())).outcome IS NULL;
    END LOOP;
    RETURN v;
END $$;

-- Locks a first choice and its fallback, and picks the first that this actor and owner may have.
-- The first choice may look like the names of `p_twins`.
CREATE OR REPLACE FUNCTION name_registry.choose(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_first     name_registry.wanted,
    p_fallback  name_registry.wanted,
    p_twins     text[],
    OUT wanted  name_registry.wanted,
    OUT refusal name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := name_registry.lock_names(ARRAY[p_namespace, p_namespace], ARRAY[p_first, p_fallback]);
BEGIN
    IF 'invalid' IN (p_first.form, p_fallback.form) THEN
        refusal := name_registry.answer('invalid');
        RETURN;
    END IF;

    FOREACH wanted IN ARRAY ARRAY[p_first, p_fallback] LOOP
        EXIT WHEN wanted.name IS NULL;
        wanted := name_registry.complete(p_namespace, wanted);
        refusal := name_registry.obstacle(p_namespace, p_actor, p_owner, wanted, v_now, p_twins => p_twins);
        EXIT WHEN refusal.outcome IS NULL;
        p_twins := NULL;
    END LOOP;
END $$;

-- The reservation that this token was issued for, locked; or why there is none to use.
CREATE OR REPLACE FUNCTION name_registry.redeem(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_owner      name_registry.owners,
    p_token_hash bytea,
    OUT wanted   name_registry.wanted,
    OUT refusal  name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v     name_registry.claims := name_registry.reservation_of(p_namespace, p_subject.actor);
    v_now timestamptz;
BEGIN
    IF NOT name_registry.opens(v, p_subject, p_token_hash) THEN
        refusal := name_registry.answer('invalid_token');
        RETURN;
    END IF;

    wanted := name_registry.name_of(v);
    v_now := name_registry.lock_name(p_namespace, wanted);
    refusal := CASE
        WHEN v.ends_at <= v_now THEN name_registry.answer('expired')
        ELSE name_registry.naming_refusal(p_rules, p_subject, p_owner, wanted, v_now)
    END;
END $$;

CREATE OR REPLACE FUNCTION name_registry.reservation_of(p_namespace text, p_actor text)
RETURNS name_registry.claims LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.claims;
BEGIN
    SELECT * INTO v
    FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_actor AND kind = 'reserved';
    RETURN v;
END $$;

CREATE OR REPLACE FUNCTION name_registry.opens(
    p_reservation name_registry.claims,
    p_subject     name_registry.subject,
    p_token_hash  bytea
) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        p_token_hash = ANY (p_reservation.token_hashes)
        AND p_reservation.new_kind IS NOT DISTINCT FROM p_subject.new_kind
        -- A reservation made before the owner had an id fits whatever id it gets.
        AND (p_reservation.owner IS NULL OR p_reservation.owner = p_subject.owner)
    ) IS TRUE;
END $$;
