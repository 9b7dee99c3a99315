CREATE OR REPLACE FUNCTION helper.gate_count() RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT 32
$$;

-- Scopes appear at run time: the first write to a namespace records how its keys are made.
CREATE OR REPLACE FUNCTION helper.ensure_namespace(p_namespace text, p_key_scheme text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO name_registry.namespaces (namespace, key_scheme)
    VALUES (p_namespace, p_key_scheme)
    ON CONFLICT DO NOTHING;

    IF FOUND THEN
        FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
            INSERT INTO name_registry.gates VALUES (p_namespace, v_gate, p_key_scheme);
        END LOOP;
    END IF;
END $$;

-- Why a server with this key scheme may not name anything here, if it may not.
CREATE OR REPLACE FUNCTION helper.namespace_refusal(p_namespace text, p_key_scheme text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.namespaces;
BEGIN
    SELECT * INTO v FROM name_registry.namespaces WHERE namespace = p_namespace;

    RETURN CASE
        WHEN v.state = 'merged' THEN
            helper.answer('merged', p_texts => ARRAY[v.successor])
        WHEN v.key_scheme <> p_key_scheme THEN
            helper.answer('key_mismatch', p_texts => ARRAY[v.key_scheme, p_key_scheme])
        WHEN v.state = 'paused' THEN
            helper.answer('paused')
    END;
END $$;

-- The first lock of every write. Returns the namespace's refusal, if it has one.
CREATE OR REPLACE FUNCTION helper.enter(p_namespace text, p_key_scheme text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_gate    integer := pg_backend_pid() % helper.gate_count();
    v_open_to text;
BEGIN
    SELECT open_to INTO v_open_to
    FROM name_registry.gates
    WHERE namespace = p_namespace AND gate = v_gate
    FOR SHARE;

    IF v_open_to = p_key_scheme THEN
        RETURN NULL;
    ELSIF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM FROM name_registry.gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    END IF;
    RETURN helper.namespace_refusal(p_namespace, p_key_scheme);
END $$;

-- Waits for the writers in flight and keeps new ones waiting until this transaction ends. The
-- gates are really updated, so a writer whose snapshot is older fails instead of missing what
-- this transaction does.
CREATE OR REPLACE FUNCTION helper.exclude_writers(p_namespace text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.gates SET open_to = open_to
        WHERE namespace = p_namespace AND gate = v_gate;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION helper.set_state(
    p_namespace text,
    p_state     name_registry.namespace_state,
    p_successor text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_open_to text;
BEGIN
    PERFORM helper.exclude_writers(p_namespace);

    UPDATE name_registry.namespaces SET state = p_state, successor = p_successor
    WHERE namespace = p_namespace
    RETURNING CASE WHEN state = 'open' THEN key_scheme END INTO v_open_to;

    FOR v_gate IN 0 .. helper.gate_count() - 1 LOOP
        UPDATE name_registry.gates SET open_to = v_open_to WHERE namespace = p_namespace AND gate = v_gate;
    END LOOP;
END $$;
