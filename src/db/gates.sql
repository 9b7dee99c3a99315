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

-- The key scheme of a namespace that is open. A gate has it too, and readers of the outbox do not keep updating
-- that row, as they do the namespace's own. While a snapshot is open, reading that means reading all its versions.
CREATE FUNCTION helper.open_scheme(p_namespace text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_scheme    text;
BEGIN
    SELECT open_to INTO v_scheme FROM name_registry.write_gates WHERE namespace = v_namespace AND gate = 0;
    RETURN v_scheme;
END $$;

-- Null for a namespace that is not there.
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

-- `namespace_refusal` for a call that only advises, and so has not been through a gate.
CREATE FUNCTION helper.refusal_unless_open(p_namespace text, p_key_scheme text) RETURNS helper.verdict LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN helper.open_scheme(p_namespace) IS DISTINCT FROM p_key_scheme
                THEN helper.namespace_refusal(p_namespace, p_key_scheme) END
$$;

-- A pause stops no read. One that uses no keys gives no key scheme.
CREATE FUNCTION helper.reading_refusal(p_namespace text, p_key_scheme text)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_refusal helper.verdict;
BEGIN
    -- This is `open_scheme` without the call, which each lookup would pay for.
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = coalesce(p_key_scheme, open_to);
    IF FOUND THEN
        RETURN NULL;
    END IF;
    v_refusal := coalesce(helper.absence_refusal(p_namespace), helper.state_refusal(p_namespace, p_key_scheme));
    RETURN CASE WHEN v_refusal.outcome <> 'paused' THEN v_refusal END;
END $$;
