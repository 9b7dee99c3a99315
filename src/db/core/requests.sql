-- A request's `fingerprint` is its SHA-256 and then, except from 0.1.0, what that was made of: each
-- part after its length.
CREATE OR REPLACE FUNCTION helper.digest(p_request name_registry.request)
RETURNS bytea LANGUAGE sql IMMUTABLE AS $$
    SELECT substr(p_request.fingerprint, 1, 32)
$$;

-- The digest that a request would have if it named other things. Each of `p_these` becomes the one
-- of `p_those` in the same place.
CREATE OR REPLACE FUNCTION helper.digest_with(p_request name_registry.request, p_these text[], p_those text[])
RETURNS bytea LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_rest  bytea := substr(p_request.fingerprint, 33);
    v_parts bytea := '';
    v_part  bytea;
BEGIN
    WHILE length(v_rest) > 0 LOOP
        v_part := substr(v_rest, 9, get_byte(v_rest, 6) * 256 + get_byte(v_rest, 7));
        v_rest := substr(v_rest, 9 + length(v_part));
        FOR i IN 1 .. cardinality(p_these) LOOP
            IF v_part = convert_to(p_these[i], 'UTF8') THEN
                v_part := coalesce(convert_to(p_those[i], 'UTF8'), v_part);
                EXIT;
            END IF;
        END LOOP;
        v_parts := v_parts || int8send(length(v_part)) || v_part;
    END LOOP;
    RETURN sha256(v_parts);
END $$;

-- Whether a request is the one on record. After a merge it names the owner and the namespace as they
-- are here, and the record as they were where it was carried out.
CREATE OR REPLACE FUNCTION helper.is_same_request(r name_registry.requests, p_request name_registry.request)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN r.fingerprint = helper.digest(p_request) OR (
        (r.carried).namespace IS NOT NULL AND r.fingerprint = helper.digest_with(
            p_request, ARRAY[r.namespace, r.owner], ARRAY[(r.carried).namespace, (r.carried).owner]
        )
    );
END $$;

-- The change that a request made, if it is still kept.
CREATE OR REPLACE FUNCTION helper.result_of(r name_registry.requests)
RETURNS name_registry.change LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := r.namespace;
    v_change    name_registry.changes;
BEGIN
    IF (r.carried).namespace IS NOT NULL THEN
        RETURN r.carried;
    END IF;
    SELECT * INTO v_change FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = r.owner AND version = r.version;
    RETURN helper.as_change(v_change);
END $$;

CREATE OR REPLACE FUNCTION helper.record_of(p_namespace text, p_actor text, p_request name_registry.request)
RETURNS name_registry.requests LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.requests;
BEGIN
    SELECT * INTO r FROM name_registry.requests
    WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request.id AND part = p_request.part;
    RETURN r;
END $$;

-- The first answer to this request, if it has had one. Call it with the actor locked: otherwise
-- a concurrent duplicate would be told "taken" by its own success.
CREATE OR REPLACE FUNCTION helper.replay(
    p_namespace text,
    p_actor     text,
    p_request   name_registry.request
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    r        name_registry.requests;
    v_change name_registry.change;
BEGIN
    PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request.id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    r := helper.record_of(p_namespace, p_actor, p_request);
    IF r.ends_at IS NULL THEN
        RETURN NULL;
    ELSIF r.fingerprint IS NOT NULL AND NOT helper.is_same_request(r, p_request) THEN
        RETURN helper.answer('request_mismatch');
    ELSIF r.fingerprint IS NOT NULL AND r.version IS NULL THEN
        RETURN helper.answer('replayed', r.moment, p_id => r.generation);
    END IF;

    v_change := helper.result_of(r);
    -- Both of these answers are errors in Rust. Any other replay commits its locks, and waits then.
    IF coalesce(v_change.old_name, v_change.new_name) IS NULL THEN
        PERFORM helper.await_standby_now();
        RETURN helper.answer('erased');
    ELSIF v_change.kind = 'created' THEN
        PERFORM helper.await_standby_now();
    END IF;

    v_change.namespace := p_namespace;
    v_change.owner := r.owner;
    RETURN helper.answer('replayed', p_changes => ARRAY[v_change]);
END $$;

-- Records that the request got this reply, and passes the reply on.
CREATE OR REPLACE FUNCTION helper.remember(
    p_namespace text,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_reply     name_registry.reply
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_ends_at timestamptz := clock_timestamp() + p_request.lifetime;
    v_version bigint := (p_reply.changes[1]).version;
BEGIN
    INSERT INTO name_registry.requests (
        namespace, actor, request_id, part, fingerprint,
        owner, version, generation, moment, ends_at
    ) VALUES (
        p_namespace, p_subject.actor, p_request.id, p_request.part, helper.digest(p_request),
        p_subject.owner, v_version, p_reply.id, p_reply.moment, v_ends_at
    );
    RETURN p_reply;
END $$;

-- `begin_write`, for a write that concerns other accounts and owners too.
CREATE OR REPLACE FUNCTION helper.begin_write_with(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wait      integer,
    p_others    name_registry.subject[]
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_refusal name_registry.reply;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    v_refusal := helper.enter(p_namespace, p_rules.key_scheme);
    PERFORM helper.lock_subjects(array_agg(p_namespace), array_agg(actor), array_agg(owner))
    FROM unnest(p_others || p_subject);
    RETURN coalesce(helper.replay(p_namespace, p_subject.actor, p_request), v_refusal);
END $$;

-- How every write to one namespace starts. A reply means that the write is over: it is a replay,
-- or the namespace is closed.
CREATE OR REPLACE FUNCTION helper.begin_write(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wait      integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_refusal   name_registry.reply;
    -- These two are assigned only because that runs more cheaply than PERFORM.
    v_limit     text;
    v_locked_at timestamptz;
BEGIN
    v_limit := helper.limit_waits(p_wait);
    v_refusal := helper.enter(p_namespace, p_rules.key_scheme);
    v_locked_at := helper.lock_subject(p_namespace, p_subject.actor, p_subject.owner);

    IF p_request.id IS NULL THEN
        RETURN v_refusal;
    END IF;
    RETURN coalesce(helper.replay(p_namespace, p_subject.actor, p_request), v_refusal);
END $$;
