-- The first answer to each bid of a request, or a refusal of the whole request. An empty result means that the request
-- is new.
CREATE FUNCTION helper.replay_bids(p_bids helper.bid[], p_deadline timestamptz)
RETURNS helper.bid_reply[] LANGUAGE plpgsql AS $$
DECLARE
    v_replies helper.bid_reply[] := '{}';
    v_first   helper.verdict;
    v_these   text[];
    v_those   text[];
    b         helper.bid;
    r         name_registry.requests;
BEGIN
    FOREACH b IN ARRAY p_bids LOOP
        r := helper.record_of(b.namespace, b.request);
        CONTINUE WHEN r.ends_at IS NULL;
        v_these := v_these || ARRAY[r.namespace, r.owner];
        v_those := v_those || ARRAY[(r.carried).namespace, (r.carried).owner];
    END LOOP;
    IF v_these IS NULL THEN
        RETURN v_replies;
    END IF;

    FOREACH b IN ARRAY p_bids LOOP
        v_first := helper.replay(b.namespace, b.request, p_deadline);
        IF v_first.outcome = 'request_mismatch' THEN
            -- Several of its namespaces may have been merged since.
            b.request.digest := helper.digest_with(b.request, v_these, v_those);
            v_first := helper.replay(b.namespace, b.request, p_deadline);
        END IF;
        IF v_first.outcome <> 'replayed' THEN
            RETURN ARRAY[ROW(NULL, v_first)::helper.bid_reply];
        ELSIF v_first.outcome = 'replayed' THEN
            v_replies := v_replies || ROW(b.index, v_first)::helper.bid_reply;
        END IF;
    END LOOP;
    IF cardinality(v_replies) BETWEEN 1 AND cardinality(p_bids) - 1 THEN
        -- The request was applied long ago, and a class with a shorter request lifetime has already lost its record.
        RETURN ARRAY[ROW(NULL, helper.answer('erased'))::helper.bid_reply];
    END IF;
    RETURN v_replies;
END $$;

-- Several claims, all or none: it locks everything, checks everything, and only then writes. The caller has made
-- sure that the bids do not collide with each other. Returns a row for each bid, or one refusal.
CREATE FUNCTION routine.claim_all(p_bids helper.bid[], p_deadline timestamptz)
RETURNS SETOF helper.bid_reply LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_settled  helper.bid[] := helper.settled_bids(p_bids);
    v_refused  helper.bid_reply := helper.first_refusal(v_settled);
    v_is_early boolean := v_refused.index IS NOT NULL;
    v_closure  helper.verdict;
    v_replies  helper.bid_reply[];
    b          helper.bid;
BEGIN
    FOR i IN 1 .. cardinality(p_bids) LOOP
        EXIT WHEN NOT v_is_early;
        b := p_bids[i];
        -- A rival may have taken a tag since it was drawn, so a bid that got a tag is refused only under the locks.
        v_is_early := NOT (b.index = v_refused.index AND (b.wanted).form = 'untagged' AND (v_settled[i].wanted).form = 'whole')
            AND helper.may_refuse_early(b.namespace, b.key_scheme, b.request);
    END LOOP;
    IF v_is_early THEN
        RETURN NEXT v_refused;
        RETURN;
    END IF;

    PERFORM helper.show_in_flight(namespace, (request).actor, p_deadline) FROM unnest(p_bids);
    v_closure := helper.lock_across(ARRAY(
        SELECT ROW(namespace, key_scheme, helper.subject_locks((subject).actor, (subject).owner))::helper.locks_in FROM unnest(p_bids)
    ), p_deadline);
    v_replies := helper.replay_bids(p_bids, p_deadline);
    IF cardinality(v_replies) > 0 THEN
        RETURN QUERY SELECT * FROM unnest(v_replies);
        RETURN;
    ELSIF v_closure.outcome IS NOT NULL THEN
        RETURN NEXT ROW(NULL, v_closure)::helper.bid_reply;
        RETURN;
    END IF;

    PERFORM helper.lock_across(
        ARRAY(SELECT ROW(namespace, key_scheme, helper.locks_for(wanted))::helper.locks_in FROM unnest(p_bids)), p_deadline
    );
    p_bids := helper.settled_bids(p_bids);
    v_refused := helper.first_refusal(p_bids);
    IF v_refused.index IS NOT NULL THEN
        RETURN NEXT v_refused;
        RETURN;
    END IF;

    FOREACH b IN ARRAY p_bids LOOP
        RETURN NEXT ROW(b.index, helper.end_write(
            b.namespace, b.request, (b.subject).owner, CASE WHEN NOT b.is_kept THEN helper.grant_bid(p_bids, b) END
        ))::helper.bid_reply;
    END LOOP;
END $$;
