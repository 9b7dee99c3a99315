-- The steps of a move in its target. Each namespace is called by the name that it has in the target.

-- Starts to clear the rows that an abandoned attempt from this source has left behind. Returns whether such rows are
-- being cleared.
CREATE FUNCTION routine.move_discard(
    p_namespace text,
    p_abandoned helper.attempt,
    p_deadline  timestamptz,
    OUT hitch   helper.hitch,
    OUT value   boolean
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    m           record := helper.move_of(p_namespace);
    v_group     text[];
BEGIN
    IF m.stage = 'arriving' THEN
        v_group := helper.lock_group(p_namespace, p_deadline);
        m := helper.move_of(p_namespace);
    END IF;
    IF m.stage = 'arriving' AND m.other_copy_id = p_abandoned.copy_id AND m.attempt <= p_abandoned.number THEN
        PERFORM helper.close_outbox(member) FROM unnest(v_group) AS member;
        PERFORM helper.enter_stage_together(v_group, 'clearing', p_deadline);
        m := helper.move_of(p_namespace);
    END IF;
    value := (m.stage = 'clearing' AND m.other_copy_id = p_abandoned.copy_id) IS TRUE;
END $$;

-- A namespace that exists but is empty, as after a refused call, is not in use.
CREATE FUNCTION helper.is_in_use(p_namespace text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    PERFORM FROM name_registry.owners WHERE namespace = v_namespace
    UNION ALL SELECT FROM name_registry.claims WHERE namespace = v_namespace AND name_key > ''
    UNION ALL SELECT FROM name_registry.requests WHERE namespace = v_namespace AND ends_at > '-infinity'
    UNION ALL SELECT FROM name_registry.hold_records WHERE namespace = v_namespace AND name <> ''
    UNION ALL SELECT FROM name_registry.imports WHERE namespace = v_namespace
    UNION ALL SELECT FROM name_registry.global_namespaces WHERE namespace = v_namespace
    UNION ALL SELECT FROM name_registry.namespaces WHERE namespace = v_namespace AND state <> 'open'
    UNION ALL SELECT FROM name_registry.moves WHERE namespace = v_namespace AND stage NOT IN ('here', 'gone')
    LIMIT 1;
    RETURN FOUND;
END $$;

CREATE FUNCTION helper.in_use_hitch(p_group text[]) RETURNS helper.hitch LANGUAGE plpgsql AS $$
BEGIN
    -- A namespace's new name can be the name of a namespace that was merged into it, so duplicates count too.
    RETURN (
        SELECT helper.problem_with('in_use', member) FROM unnest(p_group) AS member
        GROUP BY member HAVING count(*) > 1 OR helper.is_in_use(member) LIMIT 1
    );
END $$;

-- Closes the namespaces so that they can receive a copy, unless that was done before. With no attempt, it only says
-- whether it could close them.
CREATE FUNCTION routine.move_receive(
    p_namespace  text,
    p_key_scheme text,
    p_group      text[],
    p_attempt    helper.attempt,
    p_revision   integer,
    p_deadline   timestamptz
) RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_hitch     helper.hitch := helper.release_hitch(p_revision);
    v_copy_id   uuid := gen_random_uuid();
    v_position  bigint;
    v_namespace text COLLATE "C";
    m           record := helper.move_of(p_namespace);
BEGIN
    -- Check before taking locks, so that a world that is live here is not stopped just to find out that it is in use.
    IF m.stage IS DISTINCT FROM 'arriving' THEN
        v_hitch := coalesce(v_hitch, helper.in_use_hitch(p_group));
    END IF;
    IF v_hitch.problem IS NOT NULL OR p_attempt.copy_id IS NULL THEN
        RETURN coalesce(v_hitch, CASE WHEN m.stage = 'arriving' THEN helper.problem_with('in_use', p_namespace) END);
    END IF;

    p_group := ARRAY(SELECT member FROM unnest(p_group) AS member ORDER BY member COLLATE "C");
    PERFORM helper.ensure_namespace(member, p_key_scheme) FROM unnest(p_group) AS member;
    PERFORM helper.exclude_all_writers(p_group, p_deadline);
    m := helper.move_of(p_namespace);
    IF m.stage = 'arriving' AND m.other_copy_id = p_attempt.copy_id AND m.attempt = p_attempt.number THEN
        RETURN NULL;
    END IF;

    v_hitch := helper.in_use_hitch(p_group);
    FOREACH v_namespace IN ARRAY p_group LOOP
        -- A namespace that was here before keeps its destination, in case this move is abandoned.
        m := helper.move_of(v_namespace);
        m.namespace := v_namespace;
        m.copy_id := v_copy_id;
        m.other_copy_id := p_attempt.copy_id;
        m.attempt := p_attempt.number;
        PERFORM helper.enter_stage(m, 'arriving', p_deadline);
        -- An earlier namespace of this name has given out positions, and the copy uses the same numbers. So the old
        -- marks and consumers must go.
        v_position := helper.last_position(v_namespace);
        DELETE FROM name_registry.effects WHERE namespace = v_namespace AND position <= v_position;
        DELETE FROM name_registry.consumers WHERE namespace = v_namespace;
    END LOOP;
    RETURN v_hitch;
END $$;

-- A table's columns, for rows in which the namespace `$2` is to be called `$3`.
CREATE FUNCTION helper.renamed_columns(p_table text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT string_agg(CASE
        WHEN attname IN ('namespace', 'successor', 'source') THEN format('CASE WHEN %1$I = $2 THEN $3 ELSE %1$I END', attname)
        -- In the namespace's own history, a peer of the same name is in another database.
        WHEN attname = 'peer_namespace' THEN 'CASE WHEN peer_namespace = $2 AND namespace <> $2 THEN $3 ELSE peer_namespace END'
        ELSE quote_ident(attname)
    END, ', ' ORDER BY attnum)
    FROM pg_catalog.pg_attribute WHERE attrelid = ('name_registry.' || p_table)::regclass AND attnum > 0 AND NOT attisdropped
$$;

CREATE TYPE helper.copied AS (next helper.page_start, rows_done bigint);

-- Stores a page if it is the page that is due, and says which page is due now. In the rows, the namespace `p_old`
-- becomes `p_new`.
CREATE FUNCTION routine.move_write(
    p_namespace text,
    p_attempt   helper.attempt,
    p_page      helper.page,
    p_old       text,
    p_new       text,
    p_deadline  timestamptz,
    OUT hitch   helper.hitch,
    OUT value   helper.copied
) LANGUAGE plpgsql SET array_nulls = on AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    m          record := helper.locked_move(p_namespace);
    t          helper.part := (helper.parts())[m.part];
    v_count    bigint;
BEGIN
    IF (m.stage = 'arriving' AND m.other_copy_id = p_attempt.copy_id AND m.attempt = p_attempt.number) IS NOT TRUE THEN
        hitch := helper.problem_with('not_moving');
    ELSIF m.part = (p_page.start).part AND m.after_key IS NOT DISTINCT FROM (p_page.start).after_key THEN
        EXECUTE format(
            'INSERT INTO name_registry.%1$I SELECT %2$s FROM unnest($1::name_registry.%1$I[]) %3$s',
            t.table_name, helper.renamed_columns(t.table_name), CASE t.share
                WHEN 'moved' THEN ''
                WHEN 'head' THEN 'ON CONFLICT (namespace) DO UPDATE SET key_scheme = excluded.key_scheme, state = excluded.state,
                    successor = excluded.successor, last_position = excluded.last_position, dropped_through = excluded.dropped_through'
                ELSE 'ON CONFLICT DO NOTHING'
            END
        ) USING p_page.rows, p_old, p_new;
        GET DIAGNOSTICS v_count = ROW_COUNT;
        -- A departure that is not settled yet asks for its verdict under the namespace's old name.
        IF t.table_name = 'admissions' AND p_old <> p_new THEN
            INSERT INTO name_registry.admissions SELECT * FROM unnest(p_page.rows::name_registry.admissions[]) ON CONFLICT DO NOTHING;
        END IF;
        PERFORM helper.save_place(p_namespace, p_page.next, v_count);
        -- A durable commit of the last page also writes all the earlier pages to disk.
        PERFORM helper.commit_durably(p_namespace) WHERE (p_page.next).part IS NULL;
        m := helper.move_of(p_namespace);
    END IF;
    value := ROW(ROW(m.part, m.after_key), m.rows_done);
END $$;

-- The id of the copy, if it is whole.
CREATE FUNCTION routine.move_whole_copy(
    p_namespace text,
    p_attempt   helper.attempt,
    p_deadline  timestamptz,
    OUT hitch   helper.hitch,
    OUT value   uuid
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    value := (helper.move_of(p_namespace)).copy_id;
    PERFORM FROM name_registry.moves WHERE copy_id = value
    HAVING bool_and(stage = 'arriving' AND part IS NULL AND other_copy_id = p_attempt.copy_id AND attempt = p_attempt.number);
    hitch := CASE WHEN NOT FOUND THEN helper.problem_with('incomplete') END;
    PERFORM helper.await_standby_at_commit(p_namespace);
END $$;

-- Opens the copy that the source has handed the namespace over to, unless that copy is already open or has moved on.
CREATE FUNCTION routine.move_open(p_namespace text, p_copy_id uuid, p_deadline timestamptz) RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    m          record := helper.move_of(p_namespace);
    v_group    text[];
BEGIN
    IF m.copy_id IS DISTINCT FROM p_copy_id THEN
        RETURN helper.problem_with('other_target');
    ELSIF m.stage = 'arriving' THEN
        v_group := helper.lock_group(p_namespace, p_deadline);
        PERFORM helper.settle_here(v_group, p_deadline) WHERE (helper.move_of(p_namespace)).stage = 'arriving';
    END IF;
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN NULL;
END $$;
