-- A name that committed rows show as unavailable is refused with no lock and no write. So a crowd after one name
-- costs reads, and nobody waits for a transaction that hangs.
--
-- Returns the judge's refusal of a name that the owner does not have, which comes before any other refusal. Returns
-- 'available' if neither table has a row for the name or its readings, and otherwise null.
--
-- Most names are plainly taken or have no row at all. So it looks in one index at a time, and leaves the judge out
-- in those two cases. A statement that is never reached costs nothing, where each branch of a UNION is set up.
CREATE FUNCTION helper.first_look(p_namespace text, p_subject helper.subject, p_wanted helper.wanted)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_is_rivals boolean;
BEGIN
    IF p_wanted.form <> 'whole' OR p_wanted.objection IS NOT NULL THEN
        IF p_wanted.form = 'stem' OR (helper.owner_row(p_namespace, p_subject.owner)).name = p_wanted.name THEN
            RETURN NULL;
        ELSIF p_wanted.form = 'untagged' THEN
            -- This tag only shows that there is one. The caller draws again under the locks.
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
        -- Only a hold on the name could excuse a look-alike.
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
