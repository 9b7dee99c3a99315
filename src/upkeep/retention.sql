-- The last of up to `p_limit` positions that are old enough to drop, and that no consumer or world still has to read.
CREATE FUNCTION helper.droppable_through(
    n        name_registry.namespaces,
    p_before timestamptz,
    p_limit  integer
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := n.namespace;
    v_through   bigint := least(n.last_position, n.dropped_through + p_limit);
    v_too_new   bigint;
BEGIN
    SELECT least(v_through, min(position)) INTO v_through
    FROM name_registry.consumers WHERE namespace = v_namespace;
    -- A notice is read from its change, so that change must stay.
    SELECT least(p_before, min(since)) INTO p_before FROM name_registry.claims WHERE namespace = v_namespace AND kind = 'shown';

    SELECT position INTO v_too_new FROM name_registry.changes
    WHERE namespace = v_namespace AND position > n.dropped_through AND position <= v_through AND changed_at >= p_before
    ORDER BY position LIMIT 1;
    RETURN least(v_through, v_too_new - 1);
END $$;

-- The positions in a range that are imports of owners whose names have a look-alike.
CREATE FUNCTION helper.imports_of_twins(p_namespace text, p_after bigint, p_through bigint)
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_positions bigint[] := '{}';
    v           record;
    o           helper.owner;
BEGIN
    FOR v IN
        SELECT position, owner FROM name_registry.changes
        WHERE namespace = p_namespace AND position > p_after AND position <= p_through AND kind = 'imported'
    LOOP
        o := helper.owner_row(p_namespace, v.owner);
        PERFORM FROM name_registry.owners
        WHERE namespace = p_namespace AND look_key = o.look_key AND state = 'current' AND owner <> o.owner
        UNION ALL SELECT FROM name_registry.claims WHERE namespace = p_namespace AND look_key = o.look_key;
        IF FOUND THEN
            v_positions := v_positions || v.position;
        END IF;
    END LOOP;
    RETURN v_positions;
END $$;

-- Drops the oldest changes that every consumer has read, and returns how far it got.
CREATE FUNCTION helper.drop_changes(p_namespace text, p_before timestamptz, p_limit integer)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    n         name_registry.namespaces;
    v_through bigint;
    v_kept    bigint[];
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF n.last_position - n.dropped_through < p_limit THEN
        -- Ten batches are numbered at once, because each numbering has to skip all the dead rows that an open snapshot
        -- keeps.
        PERFORM helper.number_changes(p_namespace, 10 * p_limit);
        n.last_position := helper.last_position(p_namespace);
    END IF;
    IF (helper.droppable_through(n, p_before, p_limit) > n.dropped_through) IS NOT TRUE THEN
        RETURN 0;
    END IF;

    -- Read the row again with a lock, so that no consumer can be added from now on.
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE;
    IF (helper.move_refusal(p_namespace)).outcome IS NOT NULL THEN
        RETURN 0;
    END IF;
    v_through := greatest(helper.droppable_through(n, p_before, p_limit), n.dropped_through);

    -- A transfer or a merge stays, since erasure and export follow it to the owner's other ids. So
    -- does the import of a look-alike, which is what lets the two names stand side by side.
    v_kept := helper.imports_of_twins(p_namespace, n.dropped_through, v_through);
    DELETE FROM name_registry.changes
    WHERE namespace = p_namespace AND position > n.dropped_through AND position <= v_through
      AND peer_namespace IS NULL AND position <> ALL (v_kept);
    UPDATE name_registry.namespaces SET dropped_through = v_through WHERE namespace = p_namespace;
    RETURN v_through - n.dropped_through;
END $$;

-- The first row has the number of expired changes, and the other rows have the first of those changes.
CREATE FUNCTION helper.expired_changes(p_namespace text, p_before timestamptz, p_limit integer)
RETURNS TABLE (total bigint, change helper.change) LANGUAGE plpgsql AS $$
DECLARE
    n                   name_registry.namespaces;
    c                   name_registry.changes;
    v_through           bigint;
    v_unnumbered_before timestamptz;
BEGIN
    SELECT * INTO n FROM name_registry.namespaces WHERE namespace = p_namespace;
    v_through := helper.droppable_through(n, p_before, 2147483647);
    -- No consumer has read a change that has no position yet.
    PERFORM FROM name_registry.consumers WHERE namespace = p_namespace LIMIT 1;
    v_unnumbered_before := CASE WHEN NOT FOUND AND v_through = n.last_position THEN p_before END;

    SELECT count(*) INTO total FROM (
        SELECT peer_namespace FROM name_registry.changes
        WHERE namespace = p_namespace AND position > n.dropped_through AND position <= v_through
        UNION ALL
        SELECT peer_namespace FROM name_registry.changes
        WHERE namespace = p_namespace AND position IS NULL AND changed_at < v_unnumbered_before
    ) AS expired WHERE peer_namespace IS NULL;
    RETURN NEXT;

    FOR c IN
        (SELECT * FROM name_registry.changes
         WHERE namespace = p_namespace AND position > n.dropped_through AND position <= v_through AND peer_namespace IS NULL
         ORDER BY position LIMIT p_limit)
        UNION ALL
        (SELECT * FROM name_registry.changes
         WHERE namespace = p_namespace AND position IS NULL AND changed_at < v_unnumbered_before AND peer_namespace IS NULL
         ORDER BY changed_at LIMIT p_limit)
        LIMIT p_limit
    LOOP
        RETURN QUERY SELECT NULL::bigint, helper.as_change(c);
    END LOOP;
END $$;

-- Counts the history that a sweep would delete, and then lists the first changes that it would delete.
CREATE FUNCTION routine.expired_history(p_namespace text, p_retention interval, p_limit integer, p_deadline timestamptz)
RETURNS TABLE (changes bigint, hold_records bigint, change helper.change) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_before   timestamptz := clock_timestamp() - p_retention;
BEGIN
    IF (helper.move_refusal(p_namespace)).outcome IS NOT NULL THEN
        RETURN;
    END IF;
    SELECT count(*) INTO hold_records FROM name_registry.hold_records AS r
    WHERE r.namespace = p_namespace AND r.recorded_at <= v_before AND r.name <> '';
    RETURN NEXT;
    RETURN QUERY SELECT e.total, NULL::bigint, e.change FROM helper.expired_changes(p_namespace, v_before, p_limit) AS e;
END $$;
