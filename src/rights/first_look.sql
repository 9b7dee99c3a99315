-- If committed rows show that a name is unavailable, it is refused with no lock and no write. So many players who want
-- one name cause only reads, and none of them waits for a transaction that hangs.
--
-- If the owner does not have the name, returns the judge's refusal, which comes before any other refusal. Returns
-- 'available' if neither `owners` nor `claims` has a row for the name or its readings. Otherwise returns null.
--
-- Most names are clearly taken or have no row at all. So this looks in one index at a time, and skips the judge in
-- those two cases. A statement that is never reached costs nothing, whereas every branch of a UNION has to be set up.
CREATE FUNCTION helper.first_look(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_is_rivals boolean;
BEGIN
    IF p_wanted.form <> 'whole' OR p_wanted.objection IS NOT NULL THEN
        IF p_wanted.form = 'stem' OR (helper.owner_row(p_namespace, p_subject.owner)).name = p_wanted.name THEN
            RETURN NULL;
        ELSIF p_wanted.form = 'untagged' THEN
            -- This draw only shows that a tag is free. The caller draws again under the locks.
            p_wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
            IF p_wanted.form = 'whole' THEN
                RETURN NULL;
            END IF;
        END IF;
        RETURN helper.name_refusal(p_namespace, p_subject, p_wanted);
    END IF;

    SELECT owner IS DISTINCT FROM p_subject.owner INTO v_is_rivals FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current';
    IF FOUND THEN
        RETURN CASE WHEN v_is_rivals THEN helper.answer('taken') END;
    END IF;

    IF strpos(p_wanted.name_key, '#') = 0 THEN
        SELECT kind = 'reserved' AND ends_at > clock_timestamp() AND (actor = p_subject.actor OR owner = p_subject.owner) IS NOT TRUE
        INTO v_is_rivals FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_wanted.name_key;
        -- Only a hold on the name could excuse a look-alike, and the name has no claim.
        IF NOT FOUND THEN
            SELECT owner IS DISTINCT FROM p_subject.owner INTO v_is_rivals FROM name_registry.owners
            WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current';
        END IF;
        IF v_is_rivals THEN
            RETURN helper.answer('taken');
        ELSIF NOT FOUND THEN
            PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND look_key = p_wanted.look_key;
            IF NOT FOUND AND p_wanted.readings IS NULL THEN
                RETURN helper.answer('available');
            ELSIF NOT FOUND AND cardinality(helper.readings_in_use(p_namespace, p_wanted)) = 0 THEN
                RETURN helper.answer('available');
            END IF;
        END IF;
    END IF;
    RETURN helper.name_refusal(p_namespace, p_subject, p_wanted);
END $$;
