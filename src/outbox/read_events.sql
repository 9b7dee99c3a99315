-- For readers that keep their own positions.

-- The changes after a position. If that position is outside the range that is kept, returns that range instead.
CREATE FUNCTION routine.read_events(p_namespace text, p_after bigint, p_limit integer, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, gap helper.kept_positions, event helper.event) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_events   helper.event[] := '{}';
    v_kept     helper.kept_positions;
BEGIN
    IF p_after >= 0 THEN
        PERFORM helper.number_for_reader(p_namespace, p_after, p_limit, p_deadline);
        v_events := helper.events_after(p_namespace, p_after, p_limit);
    END IF;

    -- This is read after the events, because retention may have dropped some events in the meantime.
    SELECT coalesce(max(dropped_through), 0), coalesce(max(last_position), 0) INTO v_kept
    FROM name_registry.namespaces WHERE namespace = p_namespace;
    verdict := helper.absence_refusal(p_namespace);
    IF verdict.outcome IS NOT NULL OR p_after NOT BETWEEN v_kept.oldest AND v_kept.newest THEN
        gap := v_kept;
        RETURN NEXT;
        RETURN;
    ELSIF p_after <> v_kept.newest THEN
        PERFORM helper.await_standby_at_commit(p_namespace);
    END IF;
    FOREACH event IN ARRAY v_events LOOP
        RETURN NEXT;
    END LOOP;
END $$;

-- Numbers a batch of changes, and returns the last position given. A standby can number none.
CREATE FUNCTION routine.outbox_head(
    p_namespace     text,
    p_limit         integer,
    p_deadline      timestamptz,
    OUT verdict     helper.verdict,
    OUT head        bigint,
    OUT has_backlog boolean
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    has_backlog := current_setting('transaction_read_only') = 'off' AND helper.number_changes(p_namespace, p_limit) = p_limit;
    head := helper.last_position(p_namespace);
    verdict := helper.absence_refusal(p_namespace);
    PERFORM helper.await_standby_at_commit(p_namespace);
END $$;
