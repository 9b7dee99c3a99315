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
    IF v.state = 'open' AND v.key_scheme = p_key_scheme THEN
        RETURN NULL;
    END IF;

    RETURN CASE
        WHEN v.state = 'merged' THEN
            helper.answer('merged', p_texts => ARRAY[v.successor])
        WHEN v.key_scheme <> p_key_scheme THEN
            helper.answer('key_mismatch', p_texts => ARRAY[v.key_scheme, p_key_scheme])
        WHEN v.state = 'paused' THEN
            helper.answer('paused')
    END;
END $$;

-- A pause stops no read.
CREATE OR REPLACE FUNCTION helper.reading_refusal(p_namespace text, p_key_scheme text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_refusal name_registry.reply := helper.namespace_refusal(p_namespace, p_key_scheme);
BEGIN
    RETURN CASE WHEN v_refusal.outcome <> 'paused' THEN v_refusal END;
END $$;

-- The first lock of every write. Returns the namespace's refusal, if it has one.
CREATE OR REPLACE FUNCTION helper.enter(p_namespace text, p_key_scheme text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_gate    integer := pg_backend_pid() % helper.gate_count();
    v_open_to text;
    v_since   timestamptz;
BEGIN
    IF helper.takes_tickets() AND NOT pg_try_advisory_xact_lock_shared(helper.ticket(p_namespace, 0)) THEN
        v_since := clock_timestamp();
        PERFORM pg_advisory_xact_lock_shared(helper.ticket(p_namespace, 0));
        PERFORM helper.spend_wait(v_since);
    END IF;

    SELECT open_to INTO v_open_to
    FROM name_registry.gates
    WHERE namespace = p_namespace AND gate = v_gate
    FOR SHARE;

    IF v_open_to = p_key_scheme THEN
        RETURN NULL;
    ELSIF NOT FOUND THEN
        v_since := clock_timestamp();
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM helper.spend_wait(v_since);
        PERFORM FROM name_registry.gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    END IF;
    RETURN helper.namespace_refusal(p_namespace, p_key_scheme);
END $$;

-- `enter`, for a write that spans namespaces.
CREATE OR REPLACE FUNCTION helper.enter_one_of(p_namespace text, p_key_scheme text)
RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    v_wait      integer := helper.wait_left();
    v_since     timestamptz := clock_timestamp();
    v_refusal   name_registry.reply;
BEGIN
    SELECT * INTO v_refusal FROM name_registry.enter_gate(v_namespace, p_key_scheme, v_wait);
    PERFORM helper.spend_wait(v_since);
    RETURN CASE WHEN v_refusal.outcome IS NOT NULL THEN v_refusal END;
END $$;
