-- Several claims, all or none: it locks everything, checks everything, and only then writes.
-- The caller has made sure that the bids do not collide with each other. Returns a reply for
-- each bid, or, when one is refused, 'available' up to that one's refusal.
CREATE OR REPLACE FUNCTION name_registry.claim_all(p_bids name_registry.bid[])
RETURNS name_registry.reply[] LANGUAGE plpgsql AS $$
DECLARE
    v_replies name_registry.reply[] := '{}';
    v_refusal name_registry.reply;
    v_reply   name_registry.reply;
    v_now     timestamptz;
    b         name_registry.bid;
BEGIN
    FOR b IN SELECT * FROM unnest(p_bids) ORDER BY namespace COLLATE "C" LOOP
        v_refusal := coalesce(helper.enter(b.namespace, (b.rules).key_scheme), v_refusal);
    END LOOP;
    PERFORM helper.lock_subjects(array_agg(namespace), array_agg((subject).actor), array_agg((subject).owner))
    FROM unnest(p_bids);

    FOREACH b IN ARRAY p_bids LOOP
        v_reply := helper.replay(b.namespace, (b.subject).actor, b.request);
        IF v_reply.outcome <> 'replayed' THEN
            RETURN ARRAY[v_reply];
        ELSIF v_reply.outcome = 'replayed' THEN
            v_replies := v_replies || v_reply;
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

    FOR i IN 1 .. cardinality(p_bids) LOOP
        b := p_bids[i];
        v_reply := helper.naming_refusal(
            b.rules, b.subject, helper.owner_row(b.namespace, (b.subject).owner), b.wanted, v_now
        );
        IF v_reply.outcome IS NOT NULL THEN
            RETURN array_fill(helper.answer('available'), ARRAY[i - 1]) || v_reply;
        END IF;
    END LOOP;

    FOREACH b IN ARRAY p_bids LOOP
        v_reply := helper.take_name(
            b.rules, (b.subject).actor, helper.owner_row(b.namespace, (b.subject).owner), b.wanted
        );
        v_replies := v_replies || helper.remember(b.namespace, b.subject, b.request, v_reply);
    END LOOP;
    RETURN v_replies;
END $$;
