-- The record of requests, which makes a retry harmless.

CREATE TYPE helper.request AS (
    actor    text,
    id       text,
    -- Tells apart the claims of one request that share a namespace.
    part     integer,
    -- The SHA-256 of what the request asks for, and the parts from which that digest was made.
    digest   bytea,
    parts    bytea[],
    lifetime interval
);

-- The digest that a request would have if some of its parts were different. Each part that is in `p_these` is replaced
-- by the item of `p_those` at the same index.
CREATE FUNCTION helper.digest_with(p_request helper.request, p_these text[], p_those text[])
RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT sha256(string_agg(int8send(length(renamed)) || renamed, '' ORDER BY place))
    FROM unnest(p_request.parts) WITH ORDINALITY AS parts (part, place),
        LATERAL (
            SELECT coalesce((
                SELECT convert_to(that, 'UTF8') FROM unnest(p_these, p_those) AS names (this, that)
                WHERE convert_to(this, 'UTF8') = part LIMIT 1
            ), part)
        ) AS t (renamed)
$$;

CREATE FUNCTION helper.record_of(p_namespace text, p_request helper.request)
RETURNS name_registry.requests LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.requests;
BEGIN
    SELECT * INTO r FROM name_registry.requests
    WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id AND part = p_request.part;
    RETURN r;
END $$;

-- Whether a request is the same as the recorded request. After a merge, a retry names the owner and the namespace as
-- they are here. The record still names them as they were where the request was carried out.
CREATE FUNCTION helper.is_same_request(r name_registry.requests, p_request helper.request)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN r.fingerprint = p_request.digest OR (
        (r.carried).namespace IS NOT NULL AND r.fingerprint = helper.digest_with(
            p_request, ARRAY[r.namespace, r.owner], ARRAY[(r.carried).namespace, (r.carried).owner]
        )
    );
END $$;

CREATE FUNCTION helper.change_at(p_namespace text, p_owner text, p_version bigint)
RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.changes;
BEGIN
    SELECT * INTO c FROM name_registry.changes WHERE namespace = p_namespace AND owner = p_owner AND version = p_version;
    RETURN CASE WHEN FOUND THEN helper.as_change(c) END;
END $$;

-- The change that a request made, if the change is still kept. It has the namespace and the owner's id from where the
-- request was carried out.
CREATE FUNCTION helper.result_of(r name_registry.requests) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    c name_registry.carried_change := r.carried;
BEGIN
    IF c.namespace IS NULL THEN
        RETURN helper.change_at(r.namespace, r.owner, r.version);
    END IF;
    RETURN ROW(
        c.namespace, c.owner, c.version, c.kind::name_registry.change_kind, c.old_name, c.new_name, c.needs_name,
        c.actor, c.reason, helper.as_peer(c.peer_namespace, c.peer_owner), c.changed_at
    )::helper.change;
END $$;

-- The first answer to this request, or null if it has had none. Call this with the actor locked. Otherwise a concurrent
-- duplicate could be told "taken" because its own first copy has succeeded.
CREATE FUNCTION helper.replay(p_namespace text, p_request helper.request, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    r        name_registry.requests := helper.record_of(p_namespace, p_request);
    v_change helper.change;
BEGIN
    IF r.ends_at IS NULL THEN
        RETURN NULL;
    ELSIF r.fingerprint IS NOT NULL AND NOT helper.is_same_request(r, p_request) THEN
        RETURN helper.answer('request_mismatch');
    ELSIF r.fingerprint IS NOT NULL AND r.version IS NULL THEN
        RETURN helper.answer('replayed');
    END IF;

    v_change := helper.result_of(r);
    -- Rust turns both of these answers into errors, so they wait for the standby now. Any other replay waits when the
    -- host commits, because it has written lock rows.
    IF coalesce(v_change.old_name, v_change.new_name) IS NULL THEN
        PERFORM helper.await_standby_now(p_deadline);
        RETURN helper.answer('erased');
    ELSIF v_change.kind = 'created' THEN
        PERFORM helper.await_standby_now(p_deadline);
    END IF;

    v_change.namespace := p_namespace;
    v_change.owner := r.owner;
    RETURN helper.answer('replayed', p_change => v_change);
END $$;

-- The last step of a write. It records the request together with its result, which is a change or a claim that keeps a
-- name.
CREATE FUNCTION helper.end_write(
    p_namespace text,
    p_request   helper.request,
    p_owner     text,
    p_change    helper.change DEFAULT NULL,
    p_claim     uuid DEFAULT NULL,
    p_name      text DEFAULT NULL,
    p_ends_at   timestamptz DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_forgotten_at timestamptz := clock_timestamp() + p_request.lifetime;
BEGIN
    INSERT INTO name_registry.requests (
        namespace, actor, request_id, part, fingerprint, owner, version, generation, moment, ends_at
    ) VALUES (
        p_namespace, p_request.actor, p_request.id, p_request.part, p_request.digest,
        p_owner, p_change.version, p_claim, p_ends_at, v_forgotten_at
    );
    RETURN helper.answer('applied', p_change => p_change, p_name => p_name, p_ends_at => p_ends_at);
END $$;
