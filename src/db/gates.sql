-- Namespaces, and the gates by which writers enter them.

CREATE FUNCTION helper.gate_count() RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT 32
$$;

-- Scopes appear at run time, so the first write to a namespace creates it and records its key scheme.
CREATE FUNCTION helper.ensure_namespace(p_namespace text, p_key_scheme text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_open_to text;
BEGIN
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0;
    IF FOUND THEN
        RETURN;
    END IF;

    -- The namespace can exist without gates, if a call of an earlier release added it during the upgrade.
    INSERT INTO name_registry.namespaces (namespace, key_scheme) VALUES (p_namespace, p_key_scheme) ON CONFLICT DO NOTHING;
    SELECT key_scheme INTO v_open_to FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'open';
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        INSERT INTO name_registry.write_gates (namespace, gate, open_to, calm_since)
        VALUES (p_namespace, v_gate, v_open_to, '-infinity') ON CONFLICT DO NOTHING;
    END LOOP;
END $$;

-- The refusal that follows from the namespace's own row, for a server with this key scheme. Null if there is none.
CREATE FUNCTION helper.state_refusal(p_namespace text, p_key_scheme text)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    n name_registry.namespaces;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    RETURN CASE
        WHEN n.state = 'merged' THEN helper.answer('merged', p_successor => n.successor)
        WHEN n.key_scheme <> p_key_scheme THEN
            helper.answer('key_mismatch', p_stored_scheme => n.key_scheme, p_configured_scheme => p_key_scheme)
        WHEN n.state = 'paused' THEN helper.answer('paused')
    END;
END $$;

-- Why a server with this key scheme may not give out names in the namespace. Null if it may.
CREATE FUNCTION helper.namespace_refusal(p_namespace text, p_key_scheme text) RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT coalesce(helper.move_refusal(p_namespace), helper.state_refusal(p_namespace, p_key_scheme))
$$;

-- The key scheme of an open namespace. This reads a gate and not the namespace's row, because readers of the outbox
-- keep updating that row. While an old snapshot is open, reading that row means reading all its versions.
CREATE FUNCTION helper.open_scheme(p_namespace text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_scheme    text;
BEGIN
    SELECT open_to INTO v_scheme FROM name_registry.write_gates WHERE namespace = v_namespace AND gate = 0;
    RETURN v_scheme;
END $$;

-- Returns null if the namespace does not exist.
CREATE FUNCTION helper.key_scheme_of(p_namespace text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_scheme    text := helper.open_scheme(v_namespace);
BEGIN
    IF v_scheme IS NULL THEN
        SELECT key_scheme INTO v_scheme FROM name_registry.namespaces WHERE namespace = v_namespace;
    END IF;
    RETURN v_scheme;
END $$;

-- `namespace_refusal` for a call that only gives advice, and so has not locked a gate.
CREATE FUNCTION helper.refusal_unless_open(p_namespace text, p_key_scheme text) RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN helper.open_scheme(p_namespace) IS DISTINCT FROM p_key_scheme
                THEN helper.namespace_refusal(p_namespace, p_key_scheme) END
$$;

-- Why the namespace cannot be read. A pause does not stop a read. A read that uses no keys passes a null key scheme.
CREATE FUNCTION helper.reading_refusal(p_namespace text, p_key_scheme text)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_refusal helper.verdict;
BEGIN
    -- This repeats the query of `open_scheme`, because a function call would slow down every lookup.
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = coalesce(p_key_scheme, open_to);
    IF FOUND THEN
        RETURN NULL;
    END IF;
    v_refusal := coalesce(helper.absence_refusal(p_namespace), helper.state_refusal(p_namespace, p_key_scheme));
    RETURN CASE WHEN v_refusal.outcome <> 'paused' THEN v_refusal END;
END $$;
