-- The first step of every write. It takes the locks, and then looks for an earlier answer to the request, if there is a
-- request. It returns that answer or the namespace's refusal, and either of them ends the write. Otherwise it returns
-- null or 'undisturbed'. 'undisturbed' means that, since the caller looked at the name, no other writer has taken the
-- locks in `p_watched` and no import has taken the gates.
--
-- Each lock row is really updated, so that a competing transaction at REPEATABLE READ fails instead of missing this
-- write.
--
-- The sweeper does not delete a lock row while any call that began before the row's last use is still running. So if a
-- watched row is missing, nobody has locked it since this call began. A reservation leaves its id in its lock rows. If
-- its commit finds the id there, nobody has locked those rows in between.
CREATE FUNCTION helper.begin_write(
    p_namespace  text,
    p_key_scheme text,
    p_request    helper.request,
    p_locks      bigint[],
    p_deadline   timestamptz,
    p_watched    bigint[] DEFAULT NULL,
    -- The id of the reservation that the caller will make, and the id of the reservation that it will redeem.
    p_reserves   uuid DEFAULT NULL,
    p_redeems    uuid DEFAULT NULL
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_gate         integer := pg_backend_pid() % helper.gate_count();
    v_hash         bigint := helper.namespace_hash(p_namespace);
    v_is_unqueued  boolean;
    v_is_open      boolean;
    v_calm_since   timestamptz;
    v_is_disturbed boolean;
    v_first        helper.verdict;
BEGIN
    -- A transaction's first write does not need to count its places in queues, unless it has many locks.
    IF cardinality(p_locks) > 8 OR pg_current_xact_id_if_assigned() IS NOT NULL THEN
        v_is_unqueued := NOT helper.may_queue(cardinality(p_locks));
    END IF;
    IF v_is_unqueued IS NOT TRUE AND NOT pg_try_advisory_xact_lock_shared(v_hash) THEN
        PERFORM helper.wait_in_queue(v_hash, 'shared', p_deadline);
    END IF;
    SELECT open_to = p_key_scheme, calm_since INTO v_is_open, v_calm_since
    FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    IF NOT FOUND THEN
        PERFORM helper.ensure_namespace(p_namespace, p_key_scheme);
        PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = v_gate FOR SHARE;
    END IF;

    WITH locked AS (
        INSERT INTO name_registry.write_locks AS l (namespace_hash, target, namespace, reservation, calm_since, was_undisturbed)
        SELECT v_hash, lock, p_namespace, p_reserves, v_calm_since, p_redeems IS NULL
        FROM unnest(p_locks) AS lock
        WHERE CASE
            WHEN lock IS NULL THEN false
            WHEN v_is_unqueued OR pg_try_advisory_xact_lock(helper.queue_key(v_hash, lock)) THEN helper.keep_deadline(p_deadline)
            ELSE helper.wait_in_queue(helper.queue_key(v_hash, lock), 'exclusive', p_deadline)
        END
        ON CONFLICT (namespace_hash, target, namespace) DO UPDATE
        SET reservation = excluded.reservation, calm_since = excluded.calm_since,
            was_undisturbed = (l.reservation = p_redeems AND l.calm_since = excluded.calm_since) IS TRUE
        RETURNING target, was_undisturbed
    )
    SELECT true INTO v_is_disturbed FROM locked WHERE NOT was_undisturbed AND target = ANY (p_watched);

    IF helper.keep_deadline(p_deadline) AND p_request.id IS NOT NULL THEN
        IF v_is_unqueued THEN
            PERFORM helper.show_in_flight(p_namespace, p_request.actor, p_deadline);
        END IF;
        PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
        IF FOUND THEN
            v_first := helper.replay(p_namespace, p_request, p_deadline);
        END IF;
    END IF;

    IF v_is_open AND v_calm_since < statement_timestamp() AND p_watched IS NOT NULL AND v_is_disturbed IS NULL AND v_first IS NULL THEN
        RETURN helper.answer('undisturbed');
    END IF;
    RETURN coalesce(v_first, CASE WHEN v_is_open IS NOT TRUE THEN helper.namespace_refusal(p_namespace, p_key_scheme) END);
END $$;

-- `begin_write` for a write that has no request, or that learns its names only after it has begun. Returns the
-- namespace's refusal, if there is one.
CREATE FUNCTION helper.lock(p_namespace text, p_key_scheme text, p_locks bigint[], p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE sql AS $$
    SELECT helper.begin_write(p_namespace, p_key_scheme, NULL, p_locks, p_deadline)
$$;

-- Whether a write could begin here. Only then may a refusal that was found without locks be the answer. Otherwise the
-- caller goes on to take the locks, so that a closed namespace gives its own refusal and a standby gives its error.
CREATE FUNCTION helper.takes_writes(p_namespace text, p_key_scheme text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM FROM name_registry.write_gates WHERE namespace = p_namespace AND gate = 0 AND open_to = p_key_scheme;
    RETURN FOUND AND current_setting('transaction_read_only') = 'off';
END $$;

-- Whether a refusal that was just found without locks may be the answer, so that the write need not begin. This looks
-- for the request after the refusal was found, so a request is never refused because its own first copy has succeeded.
CREATE FUNCTION helper.may_refuse_early(p_namespace text, p_key_scheme text, p_request helper.request)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- A first copy of the request may have passed the checks before the name became unavailable, and may still commit.
    IF helper.is_in_flight(p_namespace, p_request.actor) THEN
        RETURN false;
    END IF;
    PERFORM FROM name_registry.requests WHERE namespace = p_namespace AND actor = p_request.actor AND request_id = p_request.id;
    RETURN NOT FOUND AND helper.takes_writes(p_namespace, p_key_scheme);
END $$;
