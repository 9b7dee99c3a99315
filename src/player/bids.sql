-- The claims of one `claim_all`. One that leaves its owner the name that it has gets the form 'kept'.
-- The others give their names up, so that they can take each other's.

-- What the other owners in a bid's namespace ask for.
CREATE OR REPLACE FUNCTION helper.fellow_bids(p_bids name_registry.bid[], b name_registry.bid)
RETURNS name_registry.bid[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT other FROM unnest(p_bids) AS other
        WHERE other.namespace = b.namespace AND (other.subject).owner <> (b.subject).owner
    )
$$;

CREATE OR REPLACE FUNCTION helper.names_asked_for(p_bids name_registry.bid[])
RETURNS name_registry.wanted[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT wanted FROM unnest(p_bids) WHERE NOT helper.needs_tag((wanted).form))
$$;

-- The owners that give up their names in these bids.
CREATE OR REPLACE FUNCTION helper.leavers(p_bids name_registry.bid[])
RETURNS name_registry.owners[] LANGUAGE plpgsql AS $$
DECLARE
    v_leavers name_registry.owners[] := '{}';
    b         name_registry.bid;
    o         name_registry.owners;
BEGIN
    FOREACH b IN ARRAY p_bids LOOP
        o := helper.owner_row(b.namespace, (b.subject).owner);
        IF o.state = 'current' AND NOT o.needs_name AND (b.wanted).form <> 'kept' THEN
            v_leavers := v_leavers || o;
        END IF;
    END LOOP;
    RETURN v_leavers;
END $$;

-- Draws the tags, and marks the names that are kept. A request that keeps every name keeps none, and
-- so is refused as unchanged.
CREATE OR REPLACE FUNCTION helper.settled_bids(p_bids name_registry.bid[])
RETURNS name_registry.bid[] LANGUAGE plpgsql AS $$
DECLARE
    v_kept integer := 0;
    b      name_registry.bid;
    o      name_registry.owners;
BEGIN
    FOR i IN 1 .. cardinality(p_bids) LOOP
        b := p_bids[i];
        b.wanted := helper.tagged(b.namespace, b.subject, b.wanted, 'player', helper.names_asked_for(helper.fellow_bids(p_bids, b)));
        o := helper.owner_row(b.namespace, (b.subject).owner);
        IF o.name = (b.wanted).name AND NOT helper.needs_tag((b.wanted).form) THEN
            v_kept := v_kept + 1;
            b.wanted := ROW(o.name, o.name_key, o.look_key, CASE WHEN v_kept < cardinality(p_bids) THEN 'kept' ELSE 'exact' END);
        END IF;
        p_bids[i] := b;
    END LOOP;
    RETURN p_bids;
END $$;

-- If a bid is refused, 'available' for each one before it and then its refusal.
CREATE OR REPLACE FUNCTION helper.first_refusal(p_bids name_registry.bid[], p_may_pass_names boolean, p_now timestamptz)
RETURNS name_registry.reply[] LANGUAGE plpgsql AS $$
DECLARE
    v_replies name_registry.reply[] := '{}';
    v_reply   name_registry.reply;
    v_leavers name_registry.owners[] := '{}';
    b         name_registry.bid;
    o         name_registry.owners;
BEGIN
    FOREACH b IN ARRAY p_bids LOOP
        o := helper.owner_row(b.namespace, (b.subject).owner);
        IF p_may_pass_names THEN
            v_leavers := helper.leavers(helper.fellow_bids(p_bids, b));
        END IF;
        -- A name can change hands even if today's policy refuses it.
        IF (b.wanted).form = 'retired' AND (b.wanted).name IN (SELECT name FROM unnest(v_leavers)) THEN
            b.wanted.form := 'exact';
        END IF;

        v_reply := CASE
            WHEN (b.wanted).form = 'kept' THEN helper.subject_refusal(b.subject, o)
            -- The caller could not compare a name whose tag was still to be settled.
            WHEN NOT helper.needs_tag((b.wanted).form) AND helper.collides_with_any(
                b.wanted, helper.names_asked_for(helper.fellow_bids(p_bids[:cardinality(v_replies)], b))
            ) THEN helper.answer('taken')
            ELSE helper.naming_refusal(
                b.rules, b.subject, o, helper.judge_retired(b.namespace, b.subject, b.wanted), p_now,
                p_ignored => ARRAY(SELECT owner FROM unnest(v_leavers))
            )
        END;
        IF v_reply.outcome IS NOT NULL THEN
            RETURN v_replies || v_reply;
        END IF;
        v_replies := v_replies || helper.answer('available');
    END LOOP;
    RETURN '{}';
END $$;

-- Carries out one bid, after all have passed. A later bidder that bears the name steps aside to a
-- placeholder first, so that the outbox shows each name freed before it is taken.
CREATE OR REPLACE FUNCTION helper.grant_bid(
    p_bids    name_registry.bid[],
    p_index   integer,
    p_account text,
    p_stem    name_registry.wanted
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    b       name_registry.bid := p_bids[p_index];
    v_later name_registry.bid;
    o       name_registry.owners;
BEGIN
    IF (b.wanted).form = 'kept' THEN
        RETURN helper.answer('available');
    END IF;

    FOREACH v_later IN ARRAY helper.fellow_bids(p_bids[p_index + 1:], b) LOOP
        FOREACH o IN ARRAY helper.leavers(ARRAY[v_later]) LOOP
            CONTINUE WHEN NOT helper.collides_with_any(b.wanted, ARRAY[helper.name_of(o)]);
            PERFORM helper.write_change(o, 'renamed', helper.complete(b.namespace, p_stem), (v_later.subject).actor);
        END LOOP;
    END LOOP;

    o := helper.owner_row(b.namespace, (b.subject).owner);
    IF helper.collides_with_any(helper.name_of(o), helper.names_asked_for(helper.fellow_bids(p_bids, b))) THEN
        b.rules.hold := NULL;
    END IF;
    RETURN helper.take_name(b.rules, (b.subject).actor, helper.account(p_account, b.subject), o, b.wanted);
END $$;
