-- These routines only give advice, and take no locks. Each reads one snapshot, so a tag that it has drawn stays free
-- while it runs.

-- Returns 'available', or the refusal for someone who has no right to the name.
CREATE FUNCTION routine.check_name(p_namespace text, p_key_scheme text, p_wanted helper.wanted, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM FROM name_registry.write_gates
    WHERE namespace = p_namespace AND gate = 0 AND open_to = p_key_scheme AND calm_since IS NOT NULL;
    -- `first_look` is enough here. It only misses names that an import is still to give out, and it does not return a
    -- tag.
    IF FOUND AND p_wanted.form = 'whole' THEN
        RETURN coalesce(helper.first_look(p_namespace, NULL, p_wanted), helper.answer('available'));
    END IF;
    RETURN coalesce(
        helper.refusal_unless_open(p_namespace, p_key_scheme),
        helper.name_refusal(p_namespace, NULL, helper.with_drawn_tag(p_namespace, NULL, p_wanted)),
        helper.answer('available')
    );
END $$;

-- The keys of the first few of these names that are available. All the names have the form of `p_like`. Each item of
-- `p_readings` belongs to the name key at the same index of `p_readings_of`.
CREATE FUNCTION routine.available_names(
    p_namespace   text,
    p_key_scheme  text,
    p_like        helper.wanted,
    p_name_keys   text[],
    p_look_keys   text[],
    p_patterns    text[],
    p_readings    text[],
    p_readings_of text[],
    p_limit       integer,
    p_deadline    timestamptz
) RETURNS TABLE (verdict helper.verdict, value text) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          helper.wanted := p_like;
BEGIN
    FOR v.name_key, v.look_key, v.pattern, v.readings IN
        SELECT name_key, look_key, pattern,
               (SELECT array_agg(reading) FROM unnest(p_readings, p_readings_of) AS r (reading, key) WHERE key = name_key)
        FROM unnest(p_name_keys, p_look_keys, p_patterns) AS candidates (name_key, look_key, pattern)
    LOOP
        verdict := routine.check_name(p_namespace, p_key_scheme, v, p_deadline);
        CONTINUE WHEN verdict.outcome IN ('taken', 'held', 'pending', 'no_free_tag');
        value := v.name_key;
        RETURN NEXT;
        p_limit := p_limit - 1;
        EXIT WHEN p_limit = 0 OR verdict.outcome <> 'available';
    END LOOP;
END $$;

-- 'available', or what `reserve` would tell this subject.
CREATE FUNCTION routine.check_for(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_wanted     helper.wanted,
    p_cooldown   interval,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_wanted   helper.wanted := helper.with_drawn_tag(p_namespace, p_subject, p_wanted);
    o          helper.owner := helper.owner_row(p_namespace, p_subject.owner);
    v_refusal  helper.verdict := helper.naming_refusal(p_subject, o, v_wanted, helper.rights_on(p_namespace, v_wanted), p_cooldown);
BEGIN
    RETURN coalesce(
        CASE WHEN v_refusal.outcome IN ('invalid', 'unscreened') THEN v_refusal END,
        helper.refusal_unless_open(p_namespace, p_key_scheme),
        v_refusal,
        helper.busy_refusal(o, p_subject.actor),
        helper.answer('available')
    );
END $$;
