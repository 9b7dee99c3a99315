-- Ends the holds on a name that are kept for a party. With no party, it ends the blocks on the name. With a kind, it
-- ends only claims of that kind, which can be a bar. A bar or a block that a sanction placed on a name part, such as
-- `Arin`, can also be lifted through the whole name, such as `Arin#4821`.
CREATE FUNCTION routine.lift(
    p_namespace        text,
    p_key_scheme       text,
    p_request          helper.request,
    p_name_key         text,
    p_party            helper.party,
    p_kind             name_registry.claim_kind,
    p_expected_version bigint,
    p_reason           text,
    p_deadline         timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited   boolean := helper.limit_waits(p_deadline);
    v_is_unblock boolean := p_party.account IS NULL AND p_party.owner IS NULL;
    -- The party is locked too, so that it cannot redeem a hold while staff lift it.
    v_verdict    helper.verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request,
        helper.in_lock_order(helper.subject_locks(p_party.account, p_party.owner) || helper.actor_lock(p_request.actor)), p_deadline
    );
    v_now        timestamptz := clock_timestamp();
    v_key        text;
    v_id         uuid;
    c            record;
BEGIN
    v_verdict := coalesce(
        v_verdict, helper.version_refusal(p_namespace, ROW('staff', NULL, p_party.owner, NULL, p_expected_version, NULL, NULL, NULL))
    );
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    -- An owner that is departing has already taken its bars along, so they cannot be lifted now.
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = (SELECT p_party.owner) AND (p_kind = 'barred' AND destination IS NOT NULL) IS TRUE;
    IF FOUND THEN
        RETURN helper.answer('pending');
    END IF;

    -- A sale cannot be called off while a world may still admit its name.
    PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_name_key
    HAVING bool_or(kind = 'prepared')
       AND bool_or(kind IN ('sold', 'unsold') AND kind = coalesce(p_kind, kind) AND ends_at > v_now
                   AND (actor = p_party.account OR owner = p_party.owner));
    IF FOUND THEN
        RETURN helper.answer('pending');
    END IF;

    FOREACH v_key IN ARRAY p_name_key || array_remove(ARRAY[helper.without_tag(p_name_key)], p_name_key) LOOP
        FOR c IN
            DELETE FROM name_registry.claims
            WHERE namespace = p_namespace AND name_key = v_key
              AND (ends_at IS NULL OR ends_at > v_now) AND (kind = p_kind) IS NOT FALSE AND CASE
                WHEN kind = 'blocked' THEN v_is_unblock AND (v_key = p_name_key OR spares_bearers)
                WHEN kind = 'barred' THEN p_kind = 'barred' AND owner = p_party.owner
                ELSE helper.is_hold(kind) AND v_key = p_name_key AND (actor = p_party.account OR owner = p_party.owner)
            END
            RETURNING id, kind, name, actor, owner, left_by, CASE WHEN NOT end_is_secret THEN ends_at END AS ends_at
        LOOP
            v_id := gen_random_uuid();
            v_now := clock_timestamp();
            INSERT INTO name_registry.hold_records (
                namespace, recorded_at, id, is_lift, lifted_claim, kind, name, name_key, account, owner, left_by, ends_at, actor, reason
            ) VALUES (
                p_namespace, v_now, v_id, true, c.id, c.kind::text, c.name, v_key,
                c.actor, c.owner, CASE WHEN c.kind = 'blocked' THEN c.left_by END, c.ends_at, p_request.actor, p_reason
            );
        END LOOP;
    END LOOP;
    IF v_id IS NULL THEN
        RETURN helper.answer('not_held');
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_party.owner);
END $$;
