-- A bid is one of the claims of a `claim_all`. The owners give up their names, so that they can take each other's
-- names.

CREATE TYPE helper.bid AS (
    -- Its place in the host's list.
    index      integer,
    namespace  text COLLATE "C",
    key_scheme text,
    subject    helper.subject,
    request    helper.request,
    wanted     helper.wanted,
    cooldown   interval,
    hold       helper.hold_rule,
    -- The stem of the placeholder that the owner may get for a moment, while another bid takes its name.
    stem       helper.wanted,
    -- True if the bid asks for the name that its owner already has. `settled_bids` sets this.
    is_kept    boolean
);

-- The other bids in a bid's namespace.
CREATE FUNCTION helper.fellow_bids(p_bids helper.bid[], b helper.bid) RETURNS SETOF helper.bid LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest(p_bids) WHERE namespace = b.namespace AND index <> b.index
$$;

-- The names that those other bids ask for, apart from names that still need a tag. With `p_before`, only bids before
-- that index count.
CREATE FUNCTION helper.fellows_names(p_bids helper.bid[], b helper.bid, p_before integer DEFAULT NULL)
RETURNS helper.wanted[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT wanted FROM helper.fellow_bids(p_bids, b) WHERE NOT helper.needs_tag((wanted).form) AND (index < p_before) IS NOT FALSE
    );
END $$;

-- The owner, if it gives up a name in this bid.
CREATE FUNCTION helper.leaver(b helper.bid) RETURNS helper.owner LANGUAGE plpgsql STABLE AS $$
DECLARE
    o helper.owner := helper.owner_row(b.namespace, (b.subject).owner);
BEGIN
    RETURN CASE WHEN o.state = 'current' AND NOT o.needs_name AND NOT b.is_kept THEN o END;
END $$;

-- Draws the tags, and marks the bids that keep their names. If every bid keeps its name, the last bid is not marked, so
-- the request is refused as unchanged.
CREATE FUNCTION helper.settled_bids(p_bids helper.bid[]) RETURNS helper.bid[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_kept   integer := 0;
    v_others helper.wanted[];
    b        helper.bid;
    o        helper.owner;
BEGIN
    FOR i IN 1 .. cardinality(p_bids) LOOP
        b := p_bids[i];
        o := helper.owner_row(b.namespace, (b.subject).owner);
        b.wanted := helper.with_kept_tag(o, b.wanted);
        IF o.name = (b.wanted).name AND o.state = 'current' AND NOT helper.needs_tag((b.wanted).form) THEN
            v_kept := v_kept + 1;
            b.is_kept := v_kept < cardinality(p_bids);
        END IF;
        p_bids[i] := b;
    END LOOP;

    FOR i IN 1 .. cardinality(p_bids) LOOP
        b := p_bids[i];
        CONTINUE WHEN (b.wanted).form <> 'untagged';
        v_others := helper.fellows_names(p_bids, b);
        -- A name from before the class had tags passes to its new owner without a tag.
        PERFORM FROM helper.fellow_bids(p_bids, b) AS fellow, helper.leaver(fellow) AS leaver
        WHERE leaver.name_key = (b.wanted).name_key AND NOT helper.collides_with_any(b.wanted, v_others);
        b.wanted := CASE
            WHEN FOUND THEN helper.with_tag(b.wanted, '')
            ELSE helper.with_drawn_tag(b.namespace, b.subject, b.wanted, v_others)
        END;
        p_bids[i] := b;
    END LOOP;
    RETURN p_bids;
END $$;

CREATE TYPE helper.bid_reply AS (index integer, verdict helper.verdict);

-- The refusal of the first bid that has one.
CREATE FUNCTION helper.first_refusal(p_bids helper.bid[]) RETURNS helper.bid_reply LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_refusal helper.verdict;
    v_leavers text[];
    v_names   text[];
    v_rights  helper.right[];
    b         helper.bid;
    o         helper.owner;
BEGIN
    FOREACH b IN ARRAY p_bids LOOP
        o := helper.owner_row(b.namespace, (b.subject).owner);
        SELECT array_agg(leaver.owner), array_agg(leaver.name) INTO v_leavers, v_names
        FROM helper.fellow_bids(p_bids, b) AS fellow, helper.leaver(fellow) AS leaver;
        v_rights := helper.overlooking(helper.rights_on(b.namespace, b.wanted), v_leavers);
        -- As in a sale, a name can pass to another owner even if the policy refuses its spelling, or a sanction has
        -- blocked its name part.
        IF (b.wanted).name = ANY (v_names) THEN
            b.wanted.objection := nullif((b.wanted).objection, 'spelling');
            v_rights := ARRAY(SELECT r FROM unnest(v_rights) AS r WHERE NOT (via = 'part' AND spares_bearers));
        END IF;

        v_refusal := CASE
            WHEN b.is_kept THEN helper.owner_refusal(b.subject, o)
            -- The caller could not compare a name whose tag was still to be settled.
            WHEN NOT helper.needs_tag((b.wanted).form) AND helper.collides_with_any(b.wanted, helper.fellows_names(p_bids, b, b.index))
                THEN helper.answer('taken')
            ELSE helper.naming_refusal(b.subject, o, b.wanted, v_rights, b.cooldown)
        END;
        IF v_refusal.outcome IS NOT NULL THEN
            RETURN ROW(b.index, v_refusal)::helper.bid_reply;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Carries out one bid, after all bids have passed the checks. If the owner of a later bid has the name, that owner
-- gives it up first, so that the outbox shows each name freed before it is taken. Until its own bid is carried out,
-- that owner has a placeholder, or no name if no placeholder is free.
CREATE FUNCTION helper.grant_bid(p_bids helper.bid[], b helper.bid) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := b.namespace;
    v_later     helper.bid;
    v_aside     helper.wanted;
    o           helper.owner;
BEGIN
    FOR v_later IN SELECT * FROM helper.fellow_bids(p_bids, b) WHERE index > b.index LOOP
        o := helper.leaver(v_later);
        CONTINUE WHEN NOT helper.collides_with_any(b.wanted, ARRAY[helper.name_of(o)]);
        v_aside := helper.with_placeholder(v_namespace, v_later.stem);
        PERFORM helper.write_change(
            o, 'renamed', CASE WHEN v_aside.form = 'placeholder' THEN v_aside END, (v_later.subject).actor, (v_later.subject).reason
        );
    END LOOP;

    o := helper.owner_row(v_namespace, (b.subject).owner);
    RETURN helper.take_name(
        b.subject, o, b.wanted, helper.rights_on_keys(v_namespace, 'name', (b.wanted).name_key, NULL),
        CASE WHEN NOT helper.collides_with_any(helper.name_of(o), helper.fellows_names(p_bids, b)) THEN b.hold END, b.cooldown
    );
END $$;
