-- Namespaces, and the gates by which writers enter them.

CREATE FUNCTION helper.gate_count() RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT 32
$$;

-- Scopes appear at run time: the first write to a namespace records how its keys are made.
CREATE FUNCTION helper.ensure_namespace(p_namespace text, p_key_scheme text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_open_to text;
BEGIN
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0;
    IF FOUND THEN
        RETURN;
    END IF;

    -- It can be there without gates, if a call of an earlier release added it during the upgrade.
    INSERT INTO name_registry.namespaces (namespace, key_scheme) VALUES (p_namespace, p_key_scheme) ON CONFLICT DO NOTHING;
    SELECT key_scheme INTO v_open_to FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'open';
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        INSERT INTO name_registry.write_gates (namespace, gate, open_to, calm_since)
        VALUES (p_namespace, v_gate, v_open_to, '-infinity') ON CONFLICT DO NOTHING;
    END LOOP;
END $$;

-- What the namespace's own row has against a server with this key scheme.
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

-- Why such a server may not name anything here.
CREATE FUNCTION helper.namespace_refusal(p_namespace text, p_key_scheme text) RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT coalesce(helper.move_refusal(p_namespace), helper.state_refusal(p_namespace, p_key_scheme))
$$;

-- A pause stops no read. One that uses no keys gives no key scheme.
CREATE FUNCTION helper.reading_refusal(p_namespace text, p_key_scheme text)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_refusal helper.verdict;
BEGIN
    -- The gate says so too, and readers of the outbox do not keep updating its row.
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = coalesce(p_key_scheme, open_to);
    IF FOUND THEN
        RETURN NULL;
    END IF;
    v_refusal := coalesce(helper.absence_refusal(p_namespace), helper.state_refusal(p_namespace, p_key_scheme));
    RETURN CASE WHEN v_refusal.outcome <> 'paused' THEN v_refusal END;
END $$;
