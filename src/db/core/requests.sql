-- The first answer to this request, if it has had one. Call it with the actor locked: otherwise
-- a concurrent duplicate would be told "taken" by its own success.
CREATE OR REPLACE FUNCTION helper.replay(
    p_namespace text,
    p_actor     text,
    p_request   name_registry.request
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v        name_registry.requests;
    v_change name_registry.changes;
BEGIN
    SELECT * INTO v
    FROM name_registry.requests
    WHERE namespace = p_namespace AND actor = p_actor
      AND request_id = p_request.id AND part = p_request.part;

    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF v.fingerprint <> p_request.fingerprint THEN
        RETURN helper.answer('request_mismatch');
    ELSIF v.fingerprint IS NOT NULL AND v.version IS NULL THEN
        RETURN helper.answer('replayed', v.moment, p_id => v.generation);
    END IF;

    SELECT * INTO v_change
    FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = v.owner AND version = v.version;

    -- Both of these answers are errors in Rust. Any other replay commits its locks, and waits then.
    IF coalesce(v_change.old_name, v_change.new_name) IS NULL THEN
        PERFORM helper.await_standby_now();
        RETURN helper.answer('erased');
    ELSIF v_change.kind = 'created' THEN
        PERFORM helper.await_standby_now();
    END IF;
    RETURN helper.answer('replayed', p_changes => ARRAY[helper.as_change(v_change)]);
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
        p_namespace, p_subject.actor, p_request.id, p_request.part, p_request.fingerprint,
        p_subject.owner, v_version, p_reply.id, p_reply.moment, v_ends_at
    );
    RETURN p_reply;
END $$;

-- How every write to one namespace starts. A reply means that the write is over: it is a replay,
-- or the namespace is closed.
CREATE OR REPLACE FUNCTION helper.begin_write(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_refusal   name_registry.reply;
    v_locked_at timestamptz;
BEGIN
    v_refusal := helper.enter(p_namespace, p_rules.key_scheme);
    -- An assignment, because that runs more cheaply than PERFORM.
    v_locked_at := helper.lock_subject(p_namespace, p_subject.actor, p_subject.owner);

    IF p_request.id IS NULL THEN
        RETURN v_refusal;
    END IF;
    RETURN coalesce(helper.replay(p_namespace, p_subject.actor, p_request), v_refusal);
END $$;
