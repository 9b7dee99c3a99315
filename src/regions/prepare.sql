CREATE TYPE helper.prepared AS (namespace text, owner text, name text, world text, due_at timestamptz, generation uuid);
CREATE TYPE helper.prepared_reply AS (verdict helper.verdict, value helper.prepared);

-- The first answer to a request that prepared a claim, or 'revoked' if the claim was withdrawn since.
CREATE FUNCTION helper.prepared_before(p_namespace text, p_request helper.request, p_world text, p_deadline timestamptz)
RETURNS helper.prepared_reply LANGUAGE plpgsql AS $$
DECLARE
    r      name_registry.requests := helper.record_of(p_namespace, p_request);
    v_name text;
BEGIN
    IF r.ends_at IS NULL THEN
        -- Its lifetime was over, and the sweeper has just been.
        RETURN ROW(helper.answer('erased'), NULL)::helper.prepared_reply;
    END IF;

    SELECT name INTO v_name FROM name_registry.claims WHERE namespace = p_namespace AND id = r.generation AND kind = 'prepared';
    v_name := coalesce(v_name, (helper.confirmed_change(p_namespace, r.owner, r.generation)).new_name);
    IF v_name IS NULL THEN
        PERFORM helper.await_standby_now(p_deadline);
        RETURN ROW(helper.answer('revoked'), NULL)::helper.prepared_reply;
    END IF;
    RETURN ROW(helper.answer('replayed'), ROW(p_namespace, r.owner, v_name, p_world, r.moment, r.generation))::helper.prepared_reply;
END $$;

-- Turns a reservation into a claim that no clock ends.
CREATE FUNCTION routine.prepare(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_token_hash bytea,
    p_cooldown   interval,
    p_world      text,
    p_grace      interval,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.prepared_reply LANGUAGE plpgsql AS $$
DECLARE
    is_limited   boolean := helper.limit_waits(p_deadline);
    v_verdict    helper.verdict := routine.commit(
        p_namespace, p_key_scheme, p_subject, p_request, p_token_hash, p_cooldown, NULL, p_screening, p_deadline, p_is_preparing => true
    );
    v_now        timestamptz := clock_timestamp();
    v_due_at     timestamptz := v_now + p_grace;
    -- New each time, because a failover can bring back a reservation whose generation a world has revoked.
    v_generation uuid := gen_random_uuid();
BEGIN
    -- What `commit` set has ended with it.
    PERFORM helper.keep_deadline(p_deadline);
    IF v_verdict.outcome = 'replayed' THEN
        RETURN helper.prepared_before(p_namespace, p_request, p_world, p_deadline);
    ELSIF v_verdict.outcome <> 'available' THEN
        RETURN ROW(v_verdict, NULL)::helper.prepared_reply;
    END IF;

    UPDATE name_registry.claims
    SET kind = 'prepared', id = v_generation, owner = p_subject.owner, token_hashes = NULL, words = NULL,
        world = p_world, since = v_now, ends_at = v_due_at, hold_account = p_subject.account, reason = p_subject.reason
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved';
    IF NOT FOUND THEN
        -- The deadline passed after the check, and the sweeper was quicker.
        RETURN ROW(helper.answer('expired'), NULL)::helper.prepared_reply;
    END IF;

    -- Others' reservations for the owner have lapsed, and must not come back if the clock is set back.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_subject.owner AND (kind = 'reserved' AND new_kind IS NULL) IS TRUE;
    RETURN ROW(
        helper.end_write(p_namespace, p_request, p_subject.owner, p_claim => v_generation, p_ends_at => v_due_at),
        ROW(p_namespace, p_subject.owner, v_verdict.name, p_world, v_due_at, v_generation)
    )::helper.prepared_reply;
END $$;
