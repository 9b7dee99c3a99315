-- The digest of a request whose namespaces have been merged since, as it was first sent.
CREATE OR REPLACE FUNCTION helper.digest_before_merges(p_bids name_registry.bid[])
RETURNS bytea LANGUAGE plpgsql AS $$
DECLARE
    v_these text[] := '{}';
    v_those text[] := '{}';
    b       name_registry.bid;
    r       name_registry.requests;
BEGIN
    FOREACH b IN ARRAY p_bids LOOP
        r := helper.record_of(b.namespace, (b.subject).actor, b.request);
        v_these := v_these || ARRAY[r.namespace, r.owner];
        v_those := v_those || ARRAY[(r.carried).namespace, (r.carried).owner];
    END LOOP;
    RETURN helper.digest_with(b.request, v_these, v_those);
END $$;

-- Several claims, all or none: it locks everything, checks everything, and only then writes.
-- The caller has made sure that the bids do not collide with each other. Returns a reply for
-- each bid, or what `first_refusal` does. A server of 0.1.0 gives no stems, and its host expects a
-- change for each bid, so there no name is kept or passed on.
CREATE OR REPLACE FUNCTION name_registry.claim_all(
    p_bids     name_registry.bid[],
    p_accounts text[] DEFAULT NULL,
    p_stems    name_registry.wanted[] DEFAULT NULL,
    p_wait     integer DEFAULT 5000
) RETURNS name_registry.reply[] LANGUAGE plpgsql AS $$
DECLARE
    v_replies  name_registry.reply[] := '{}';
    v_refusals name_registry.reply[];
    v_refusal  name_registry.reply;
    v_reply    name_registry.reply;
    v_is_early boolean;
    v_now      timestamptz;
    v_is_new   boolean := p_stems IS NOT NULL;
    b          name_registry.bid;
BEGIN
    v_refusals := helper.first_refusal(
        CASE WHEN v_is_new THEN helper.settled_bids(p_bids) ELSE p_bids END, v_is_new, clock_timestamp()
    );
    v_is_early := cardinality(v_refusals) > 0;
    FOREACH b IN ARRAY p_bids LOOP
        v_is_early := v_is_early
            AND helper.may_refuse_early(b.namespace, (b.rules).key_scheme, (b.subject).actor, (b.request).id);
    END LOOP;
    IF v_is_early THEN
        RETURN v_refusals;
    END IF;

    PERFORM helper.limit_waits(p_wait);
    FOR b IN SELECT * FROM unnest(p_bids) ORDER BY namespace COLLATE "C" LOOP
        v_refusal := coalesce(helper.enter_one_of(b.namespace, (b.rules).key_scheme), v_refusal);
    END LOOP;
    PERFORM helper.lock_subjects(array_agg(namespace), array_agg((subject).actor), array_agg((subject).owner))
    FROM unnest(p_bids);

    FOREACH b IN ARRAY p_bids LOOP
        v_reply := helper.replay(b.namespace, (b.subject).actor, b.request);
        IF v_reply.outcome = 'request_mismatch' THEN
            b.request.fingerprint := helper.digest_before_merges(p_bids);
            v_reply := helper.replay(b.namespace, (b.subject).actor, b.request);
        END IF;
        IF v_reply.outcome <> 'replayed' THEN
            RETURN ARRAY[v_reply];
        ELSIF v_reply.outcome = 'replayed' THEN
            v_replies := v_replies || CASE WHEN v_reply.changes IS NULL THEN helper.answer('available') ELSE v_reply END;
        END IF;
    END LOOP;
    IF cardinality(v_replies) = cardinality(p_bids) THEN
        RETURN v_replies;
    ELSIF cardinality(v_replies) > 0 THEN
        -- Applied long ago: a class with a shorter request lifetime has lost its record.
        RETURN ARRAY[helper.answer('erased')];
    ELSIF v_refusal.outcome IS NOT NULL THEN
        RETURN ARRAY[v_refusal];
    END IF;

    SELECT helper.lock_names(array_agg(namespace), array_agg(wanted)) INTO v_now FROM unnest(p_bids);

    p_bids := CASE WHEN v_is_new THEN helper.settled_bids(p_bids) ELSE p_bids END;
    v_refusals := helper.first_refusal(p_bids, v_is_new, v_now);
    IF cardinality(v_refusals) > 0 THEN
        RETURN v_refusals;
    END IF;

    FOR i IN 1 .. cardinality(p_bids) LOOP
        b := p_bids[i];
        v_reply := helper.grant_bid(p_bids, i, p_accounts[i], p_stems[i]);
        v_replies := v_replies || helper.remember(b.namespace, b.subject, b.request, v_reply);
    END LOOP;
    RETURN v_replies;
END $$;
