-- The rows are found by `ctid`, which no other transaction changes while the outbox is locked. Index scans are off, so
-- that the planner does not choose another way to find the rows.
CREATE FUNCTION helper.give_positions(p_namespace text, p_rows tid[], p_after bigint)
RETURNS void LANGUAGE plpgsql SET enable_indexscan = off AS $$
BEGIN
    UPDATE name_registry.changes AS c SET position = p_after + t.number
    FROM unnest(p_rows) WITH ORDINALITY AS t (place, number)
    WHERE c.namespace = p_namespace AND c.ctid = t.place;
END $$;

-- Gives committed changes their positions, oldest first, and returns how many it numbered. Changes are numbered after
-- they commit, so that a late commit cannot get a position that a reader has passed. If there is nothing to number,
-- this locks nothing.
CREATE FUNCTION helper.number_changes(p_namespace text, p_limit integer)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    v_last bigint;
    v_rows tid[];
BEGIN
    PERFORM FROM name_registry.changes WHERE namespace = p_namespace AND position IS NULL
    ORDER BY changed_at DESC LIMIT 1;
    IF NOT FOUND THEN
        RETURN 0;
    END IF;

    SELECT last_position INTO v_last FROM name_registry.namespaces WHERE namespace = p_namespace FOR NO KEY UPDATE;
    IF (helper.move_refusal(p_namespace)).outcome IS NOT NULL THEN
        RETURN 0;
    END IF;
    v_rows := ARRAY(
        SELECT ctid FROM name_registry.changes WHERE namespace = p_namespace AND position IS NULL
        ORDER BY changed_at LIMIT p_limit
    );
    IF v_rows <> '{}' THEN
        PERFORM helper.give_positions(p_namespace, v_rows, v_last);
        v_last := v_last + cardinality(v_rows);
        UPDATE name_registry.namespaces SET last_position = v_last WHERE namespace = p_namespace;
    END IF;
    RETURN cardinality(v_rows);
END $$;

CREATE FUNCTION helper.last_position(p_namespace text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_last bigint;
BEGIN
    SELECT last_position INTO v_last FROM name_registry.namespaces WHERE namespace = p_namespace;
    RETURN coalesce(v_last, 0);
END $$;

-- Numbers changes if a reader at this position needs more. A host's open transaction can have the outbox locked, as
-- after an erasure. The reader then waits only briefly, and goes on with the changes that already have positions.
CREATE FUNCTION helper.number_for_reader(p_namespace text, p_after bigint, p_limit integer, p_deadline timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_ready bigint := helper.last_position(p_namespace) - p_after;
BEGIN
    IF v_ready >= p_limit OR (v_ready > 0 AND current_setting('transaction_read_only') = 'on') THEN
        RETURN;
    END IF;

    BEGIN
        PERFORM helper.set_lock_timeout(least(p_deadline, clock_timestamp() + interval '500 ms'));
        PERFORM helper.number_changes(p_namespace, p_limit);
    EXCEPTION WHEN lock_not_available THEN
        NULL;
    END;
    PERFORM helper.set_lock_timeout(p_deadline);
END $$;

CREATE TYPE helper.event AS (position bigint, change helper.change);

-- The positions that a reader can go on from.
CREATE TYPE helper.kept_positions AS (oldest bigint, newest bigint);

CREATE FUNCTION helper.events_after(p_namespace text, p_after bigint, p_limit integer)
RETURNS helper.event[] LANGUAGE plpgsql AS $$
DECLARE
    c        name_registry.changes;
    v_events helper.event[] := '{}';
BEGIN
    FOR c IN
        SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND position > p_after ORDER BY position LIMIT p_limit
    LOOP
        v_events := v_events || ROW(c.position, helper.as_change(c))::helper.event;
    END LOOP;
    RETURN v_events;
END $$;
