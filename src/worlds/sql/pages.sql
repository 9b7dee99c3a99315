-- Going through all the rows of a namespace, a page at a time.

-- What happens to a table's rows in a move. A `shared` table is copied but not cleared, and may already have rows in
-- the target. Such tables have no personal data, and their rows count in whichever database the host does its work.
CREATE TYPE helper.share AS ENUM ('moved', 'unguarded', 'shared', 'head');

-- A table, the key that an index has after the namespace, and the condition that leads the planner to that index.
CREATE TYPE helper.part AS (table_name text, key text[], condition text, share helper.share);

-- Every table that has a namespace, except `moves`, the gates and the locks. Each database has its own rows in those
-- three.
CREATE FUNCTION helper.parts() RETURNS helper.part[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY[
        ROW('namespaces', '{namespace}', 'true', 'head'),
        ROW('owners', '{owner}', 'true', 'moved'),
        ROW('changes', '{owner, version}', 'true', 'moved'),
        ROW('claims', '{name_key}', 'name_key > ''''', 'moved'),
        ROW('requests', '{ends_at}', 'ends_at > ''-infinity''', 'moved'),
        ROW('hold_records', '{recorded_at, id}', 'name <> ''''', 'moved'),
        ROW('consumers', '{consumer}', 'true', 'moved'),
        ROW('imports', '{job}', 'true', 'moved'),
        ROW('import_rows', '{job, position}', 'true', 'moved'),
        ROW('import_holds', '{job, name_key}', 'name_key > ''''', 'moved'),
        ROW('global_namespaces', '{namespace}', 'true', 'moved'),
        -- These two are written without a gate, so the target can have a row already.
        ROW('rates', '{actor, action}', 'true', 'unguarded'),
        ROW('passports', '{owner}', 'true', 'unguarded'),
        ROW('effects', '{position, effect}', 'true', 'shared'),
        ROW('admissions', '{generation}', 'true', 'shared')
    ]::helper.part[]
$$;

-- Where a page starts: a place in `parts`, which is null after the last, and the values of a key as an array's text.
CREATE TYPE helper.page_start AS (part integer, after_key text);

CREATE FUNCTION helper.key_test(t helper.part, p_operator text, p_key text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE WHEN p_key IS NOT NULL THEN format(
        ' AND (%s) %s (%s)', array_to_string(t.key, ', '), p_operator,
        (SELECT string_agg(quote_literal(value), ', ') FROM unnest(p_key::text[]) AS value)
    ) END;
END $$;

-- Describes the rows of a page, as the text that follows FROM in a statement whose `$1` is the namespace. Also says
-- where the next page starts. A page ends with all the rows that have its last key.
CREATE FUNCTION helper.page_at(p_namespace text, p_start helper.page_start, p_limit integer, OUT rows text, OUT next helper.page_start)
LANGUAGE plpgsql AS $$
DECLARE
    t      helper.part := (helper.parts())[p_start.part];
    v_last text;
BEGIN
    rows := concat(
        format('name_registry.%I AS t WHERE namespace = $1 COLLATE "C" AND %s', t.table_name, t.condition),
        helper.key_test(t, '>', p_start.after_key)
    );
    EXECUTE format(
        'SELECT ARRAY[%s::text]::text FROM (SELECT %2$s FROM %3$s ORDER BY %2$s OFFSET %4$s LIMIT 1) AS last',
        array_to_string(t.key, '::text, '), array_to_string(t.key, ', '), rows, p_limit - 1
    ) INTO v_last USING p_namespace;

    rows := concat(rows, helper.key_test(t, '<=', v_last));
    next := CASE
        WHEN v_last IS NOT NULL THEN ROW(p_start.part, v_last)::helper.page_start
        WHEN p_start.part < cardinality(helper.parts()) THEN ROW(p_start.part + 1, NULL)::helper.page_start
    END;
END $$;

CREATE FUNCTION helper.count_rows(p_group text[], p_shares helper.share[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_total bigint := 0;
    v_count bigint;
    v       record;
BEGIN
    FOR v IN SELECT member, table_name, condition FROM unnest(p_group) AS member, unnest(helper.parts()) WHERE share = ANY (p_shares) LOOP
        EXECUTE format('SELECT count(*) FROM name_registry.%I WHERE namespace = $1 COLLATE "C" AND %s', v.table_name, v.condition)
        INTO v_count USING v.member;
        v_total := v_total + v_count;
    END LOOP;
    RETURN v_total;
END $$;

CREATE FUNCTION helper.save_place(p_namespace text, p_next helper.page_start, p_rows bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE name_registry.moves SET part = p_next.part, after_key = p_next.after_key, rows_done = rows_done + p_rows
    WHERE namespace = p_namespace;
END $$;

CREATE FUNCTION helper.locked_move(p_namespace text) RETURNS name_registry.moves LANGUAGE plpgsql AS $$
DECLARE
    m name_registry.moves;
BEGIN
    SELECT * INTO m FROM name_registry.moves WHERE namespace = p_namespace FOR UPDATE;
    RETURN m;
END $$;
