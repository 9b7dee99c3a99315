-- The time from which a namespace's history is complete.
CREATE FUNCTION helper.history_start(p_namespace text) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_dropped bigint;
    v_start   timestamptz;
BEGIN
    SELECT dropped_through INTO v_dropped FROM name_registry.namespaces WHERE namespace = p_namespace;
    IF v_dropped = 0 THEN
        RETURN '-infinity';
    END IF;
    SELECT changed_at INTO v_start FROM name_registry.changes WHERE namespace = p_namespace AND position = v_dropped + 1;
    RETURN coalesce(v_start, 'infinity');
END $$;

-- Who had a name in one namespace at a given time. If retention has dropped the change that gave the name, the owner's
-- row or the change that took the name away can still show it.
CREATE FUNCTION helper.tenure_in(
    p_namespace text,
    p_name_key  text,
    p_time      timestamptz,
    OUT bearer  text,
    OUT borne   text,
    OUT since   timestamptz,
    OUT until   timestamptz
) LANGUAGE plpgsql AS $$
DECLARE
    v_gain name_registry.changes;
    v_next name_registry.changes;
    o      helper.owner := helper.owner_row(p_namespace, helper.bearer(p_namespace, p_name_key));
BEGIN
    IF o.changed_at <= p_time THEN
        SELECT o.owner, o.name, o.changed_at INTO bearer, borne, since;
        RETURN;
    END IF;

    SELECT * INTO v_gain FROM name_registry.changes
    WHERE namespace = p_namespace AND new_key = p_name_key AND (changed_at <= p_time) IS TRUE
    ORDER BY changed_at DESC;
    SELECT * INTO v_next FROM name_registry.changes
    WHERE namespace = p_namespace AND owner = v_gain.owner AND version > v_gain.version
    ORDER BY version LIMIT 1;
    IF v_next.changed_at > p_time AND v_next.old_key = p_name_key THEN
        SELECT v_gain.owner, v_gain.new_name, v_gain.changed_at, v_next.changed_at INTO bearer, borne, since, until;
    ELSIF p_time >= helper.history_start(p_namespace) THEN
        SELECT * INTO v_next FROM name_registry.changes
        WHERE namespace = p_namespace AND old_key = p_name_key
          AND (changed_at > p_time AND kind NOT IN ('merged', 'moved_in', 'restored')) IS TRUE
        ORDER BY changed_at;
        PERFORM FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = v_next.owner AND version < v_next.version AND (changed_at > p_time) IS TRUE;
        IF NOT FOUND THEN
            SELECT v_next.owner, v_next.old_name, v_next.changed_at INTO bearer, borne, until;
        END IF;
    END IF;
END $$;

-- When a merge brought the owner into its target. The source records the departure later, or never if release 0.1.0 ran
-- the merge.
CREATE FUNCTION helper.merged_at(p_namespace text, p_owner text) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_successor text;
    v_time      timestamptz;
BEGIN
    SELECT successor INTO v_successor FROM name_registry.namespaces WHERE namespace = p_namespace AND state = 'merged';
    IF FOUND THEN
        SELECT changed_at INTO v_time FROM name_registry.changes
        WHERE peer_namespace = p_namespace AND peer_owner = p_owner AND namespace = v_successor AND kind = 'merged'
        ORDER BY changed_at DESC;
    END IF;
    RETURN v_time;
END $$;

CREATE TYPE helper.tenure AS ("then" helper.peer, now helper.peer, name text, since timestamptz, until timestamptz);

-- Who had a name at a given time, here and in each namespace that was merged into this one, and where those owners are
-- now.
CREATE FUNCTION routine.bearers_at(p_namespace text, p_schemes text[], p_name_keys text[], p_time timestamptz, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, value helper.tenure) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_namespace text COLLATE "C";
    v_bearer    text;
    o           helper.owner;
BEGIN
    verdict := helper.absence_refusal(p_namespace);
    RETURN NEXT;
    FOREACH v_namespace IN ARRAY helper.with_predecessors(ARRAY[p_namespace]) LOOP
        SELECT t.* INTO v_bearer, value.name, value.since, value.until
        FROM helper.tenure_in(v_namespace, helper.key_in(v_namespace, p_schemes, p_name_keys), p_time) AS t;
        CONTINUE WHEN v_bearer IS NULL;
        value.until := least(value.until, helper.merged_at(v_namespace, v_bearer));
        CONTINUE WHEN value.until <= p_time;

        SELECT * INTO o FROM unnest(helper.lineages(ARRAY[v_namespace], ARRAY[v_bearer]))
        ORDER BY state IN ('current', 'released') DESC NULLS LAST, version DESC NULLS LAST LIMIT 1;
        value."then" := helper.as_peer(v_namespace, v_bearer);
        -- The owner can have gone to another database.
        value.now := coalesce(
            CASE WHEN o.state = 'moved' THEN (helper.change_at(o.namespace, o.owner, o.version)).peer END,
            helper.as_peer(o.namespace, o.owner)
        );
        RETURN NEXT;
    END LOOP;
END $$;
