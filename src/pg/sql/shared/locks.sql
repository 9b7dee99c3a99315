-- Every write locks in one order: gates, actors, owners, keys; within each step by namespace,
-- then by text. It reads the clock only after its last lock.

-- Locks each target in the order given and returns the time after the last wait. The row is
-- really updated: a REPEATABLE READ rival must fail rather than miss what this write does.
CREATE OR REPLACE FUNCTION name_registry.lock_rows(p_namespace text, p_step integer, p_targets text[])
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_target text;
    v_hash   bigint;
BEGIN
    FOREACH v_target IN ARRAY p_targets LOOP
        CONTINUE WHEN v_target IS NULL;
        v_hash := hashtextextended(v_target COLLATE "C", p_step);
        INSERT INTO name_registry.locks VALUES (p_namespace, v_hash)
        ON CONFLICT (namespace, target) DO UPDATE SET target = excluded.target;
    END LOOP;
    RETURN clock_timestamp();
END $$;

CREATE OR REPLACE FUNCTION name_registry.lock_actor(p_namespace text, p_actor text)
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT name_registry.lock_rows(p_namespace, 1, ARRAY[p_actor])
$$;

CREATE OR REPLACE FUNCTION name_registry.lock_owner(p_namespace text, p_owner text)
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT name_registry.lock_rows(p_namespace, 2, ARRAY[p_owner])
$$;

-- Only gaining a name needs its keys. Until a name is given up for good, rivals see it as taken.
CREATE OR REPLACE FUNCTION name_registry.lock_name(p_namespace text, p_wanted name_registry.wanted)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_first  text := least(p_wanted.name_key COLLATE "C", p_wanted.look_key);
    v_second text := greatest(p_wanted.name_key COLLATE "C", p_wanted.look_key);
BEGIN
    RETURN name_registry.lock_rows(p_namespace, 3, ARRAY[v_first, nullif(v_second, v_first)]);
END $$;

CREATE OR REPLACE FUNCTION name_registry.lock_names(p_namespace text, p_names name_registry.wanted[])
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_keys text[] := ARRAY(
        SELECT DISTINCT unnest(ARRAY[w.name_key, w.look_key]) COLLATE "C"
        FROM unnest(p_names) AS w
        WHERE w.form IN ('exact', 'placeholder')
        ORDER BY 1
    );
BEGIN
    RETURN name_registry.lock_rows(p_namespace, 3, v_keys);
END $$;
