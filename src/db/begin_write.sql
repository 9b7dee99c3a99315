-- How every write in one namespace begins: it locks, and then looks for an earlier answer to its request.
-- The arguments after the request are those of `lock`.
CREATE FUNCTION helper.begin_write(
    p_namespace  text,
    p_key_scheme text,
    p_request    helper.request,
    p_locks      bigint[],
    p_deadline   timestamptz,
    p_watched    bigint[] DEFAULT NULL,
    p_redeems    uuid DEFAULT NULL
) RETURNS helper.entry LANGUAGE plpgsql AS $$
DECLARE
    v_entry helper.entry := helper.lock(p_namespace, p_key_scheme, p_locks, p_deadline, p_watched, NULL, p_redeems);
    v_first helper.change_reply;
BEGIN
    IF NOT helper.has_room_to_queue(helper.queued_so_far()) THEN
        PERFORM helper.show_in_flight(p_namespace, p_request.actor, p_deadline);
    END IF;
    PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
    IF FOUND THEN
        v_first := helper.replay(p_namespace, p_request, p_deadline);
        v_entry.verdict := coalesce(v_first.verdict, v_entry.verdict);
        v_entry.change := v_first.value;
    END IF;
    RETURN v_entry;
END $$;

-- A refusal that was found without locks may be the answer only where a write could begin. The long way round
-- gives a closed namespace its answer, and a standby its error.
CREATE FUNCTION helper.takes_writes(p_namespace text, p_key_scheme text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = p_key_scheme;
    RETURN FOUND AND current_setting('transaction_read_only') = 'off';
END $$;

-- Whether a refusal that was just found without locks may be the answer, so that the write need not begin.
-- The request is looked for after the refusal was found, so its own success is never reported as an obstacle.
CREATE FUNCTION helper.may_refuse_early(p_namespace text, p_key_scheme text, p_request helper.request)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- A first copy that is still to commit may have passed before the obstacle was there.
    IF helper.is_in_flight(p_namespace, p_request.actor) THEN
        RETURN false;
    END IF;
    PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
    RETURN NOT FOUND AND helper.takes_writes(p_namespace, p_key_scheme);
END $$;
