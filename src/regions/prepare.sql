CREATE TYPE helper.prepared AS (
    namespace text, owner text, name text, world text, due_at timestamptz, generation uuid, destination text
);
CREATE TYPE helper.prepared_reply AS (verdict helper.verdict, value helper.prepared);

-- Adds to a write's verdict the claim that its request has prepared, now or earlier. The verdict is 'revoked' if the
-- claim has been withdrawn since.
CREATE FUNCTION helper.with_prepared(
    p_verdict     helper.verdict,
    p_namespace   text,
    p_request     helper.request,
    p_world       helper.world,
    p_destination text,
    p_deadline    timestamptz
) RETURNS helper.prepared_reply LANGUAGE plpgsql AS $$
DECLARE
    r        name_registry.requests;
    v_change helper.change;
    v_name   text;
BEGIN
    IF p_verdict.outcome NOT IN ('applied', 'replayed') THEN
        RETURN ROW(p_verdict, NULL)::helper.prepared_reply;
    END IF;

    r := helper.record_of(p_namespace, p_request);
    IF r.ends_at IS NULL THEN
        -- The request's lifetime was over, and the sweeper has just deleted its record.
        RETURN ROW(helper.answer('erased'), NULL)::helper.prepared_reply;
    END IF;

    SELECT name INTO v_name FROM name_registry.claims WHERE namespace = p_namespace AND id = r.generation AND kind = 'prepared';
    IF NOT FOUND THEN
        v_change := helper.confirmed_change(p_namespace, r.owner, r.generation);
        v_name := coalesce(v_change.new_name, v_change.old_name);
    END IF;
    IF v_name IS NULL THEN
        PERFORM helper.await_standby_now(p_deadline);
        RETURN ROW(helper.answer('revoked'), NULL)::helper.prepared_reply;
    END IF;
    RETURN ROW(p_verdict, ROW(p_namespace, r.owner, v_name, p_world.id, r.moment, r.generation, p_destination))::helper.prepared_reply;
END $$;

-- Makes a prepared claim, which never lapses. With a token, the claim is for the reserved name. Otherwise it is for
-- `p_wanted`.
CREATE FUNCTION routine.prepare(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_cooldown   interval,
    p_world      helper.world,
    p_deadline   timestamptz,
    p_token_hash bytea DEFAULT NULL,
    p_screening  helper.screening DEFAULT NULL,
    p_wanted     helper.wanted DEFAULT NULL
) RETURNS helper.prepared_reply LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := CASE
        WHEN p_token_hash IS NULL
            THEN routine.claim(p_namespace, p_key_scheme, p_subject, p_request, p_wanted, p_cooldown, NULL, p_deadline, p_world)
        ELSE routine.commit(
            p_namespace, p_key_scheme, p_subject, p_request, p_token_hash, p_cooldown, NULL, p_screening, p_deadline, p_world
        )
    END;
BEGIN
    -- The `lock_timeout` that the inner routine set was reset when that routine returned.
    PERFORM helper.keep_deadline(p_deadline);
    RETURN helper.with_prepared(v_verdict, p_namespace, p_request, p_world, NULL, p_deadline);
END $$;
