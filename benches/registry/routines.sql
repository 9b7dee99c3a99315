-- The textbook in routines. An INSERT passes over a look-alike, where an error would cost it more.
CREATE FUNCTION reserve_name(
    p_namespace text, p_actor text, p_owner text, p_name text, p_name_key text, p_look_key text,
    p_token_hash bytea, p_request_id text, p_fingerprint bytea
) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM routines.requests WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request_id;
    IF FOUND THEN
        RETURN 'request_mismatch';
    END IF;
    PERFORM FROM routines.claims WHERE namespace = p_namespace AND name_key = p_name_key FOR UPDATE;
    IF FOUND THEN
        RETURN 'taken';
    END IF;

    INSERT INTO routines.claims
    VALUES (p_namespace, p_name_key, p_look_key, p_name, p_owner, p_actor, p_token_hash, now() + interval '5 minutes')
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN 'taken';
    END IF;
    INSERT INTO routines.requests VALUES (p_namespace, p_actor, p_request_id, p_fingerprint, p_name);
    RETURN 'applied';
END $$;

CREATE FUNCTION commit_name(
    p_namespace text, p_actor text, p_owner text, p_name text, p_name_key text,
    p_token_hash bytea, p_request_id text, p_fingerprint bytea
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_old_key  text;
    v_old_name text;
    v_version  bigint;
    v_hash     bytea;
BEGIN
    PERFORM FROM routines.requests WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request_id;
    IF FOUND THEN
        RETURN 'request_mismatch';
    END IF;
    SELECT name_key, name, version INTO v_old_key, v_old_name, v_version FROM routines.owners
    WHERE namespace = p_namespace AND owner = p_owner FOR UPDATE;
    SELECT token_hash INTO v_hash FROM routines.claims
    WHERE namespace = p_namespace AND name_key = p_name_key AND (expires_at > now()) IS TRUE FOR UPDATE;
    IF v_hash IS DISTINCT FROM p_token_hash THEN
        RETURN 'invalid_token';
    END IF;

    DELETE FROM routines.claims WHERE namespace = p_namespace AND name_key = v_old_key;
    UPDATE routines.claims SET token_hash = NULL, expires_at = NULL WHERE namespace = p_namespace AND name_key = p_name_key;
    UPDATE routines.owners SET name_key = p_name_key, name = p_name, version = version + 1
    WHERE namespace = p_namespace AND owner = p_owner;
    INSERT INTO routines.requests VALUES (p_namespace, p_actor, p_request_id, p_fingerprint, p_name);
    INSERT INTO routines.events (namespace, owner, version, old_name, new_name, actor)
    VALUES (p_namespace, p_owner, v_version + 1, v_old_name, p_name, p_actor);
    RETURN 'applied';
END $$;

CREATE FUNCTION create_name(
    p_namespace text, p_actor text, p_owner text, p_name text, p_name_key text, p_look_key text,
    p_request_id text, p_fingerprint bytea
) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM routines.requests WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request_id;
    IF FOUND THEN
        RETURN 'request_mismatch';
    END IF;
    INSERT INTO routines.claims VALUES (p_namespace, p_name_key, p_look_key, p_name, p_owner, p_actor)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN 'taken';
    END IF;

    INSERT INTO routines.owners VALUES (p_namespace, p_owner, p_name_key, p_name, 1);
    INSERT INTO routines.requests VALUES (p_namespace, p_actor, p_request_id, p_fingerprint, p_name);
    INSERT INTO routines.events (namespace, owner, version, new_name, actor) VALUES (p_namespace, p_owner, 1, p_name, p_actor);
    RETURN 'applied';
END $$;
