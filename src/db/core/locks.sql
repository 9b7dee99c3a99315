-- Every write locks in one order: gates, then actors and owners, then keys. Within each step it
-- goes by namespace, and then by hash. It reads the clock only after its last lock.

CREATE OR REPLACE FUNCTION helper.actor_lock(p_actor text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_actor COLLATE "C", 1)
$$;

CREATE OR REPLACE FUNCTION helper.owner_lock(p_owner text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_owner COLLATE "C", 2)
$$;

-- One for both kinds of key, so a name whose keys are equal needs one row. All the tags of a name part
-- share its lock.
CREATE OR REPLACE FUNCTION helper.key_lock(p_key text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(helper.without_tag(p_key) COLLATE "C", 3)
$$;

-- Takes one lock or two, and returns the time after the last wait. A row is really updated: a
-- REPEATABLE READ rival must fail rather than miss what this write does.
CREATE OR REPLACE FUNCTION helper.take_locks(p_namespace text, p_one bigint, p_other bigint)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_first  bigint := least(p_one, p_other);
    v_second bigint := greatest(p_one, p_other);
BEGIN
    IF helper.takes_tickets() AND NOT (
        pg_try_advisory_xact_lock(helper.ticket(p_namespace, v_first))
        AND pg_try_advisory_xact_lock(helper.ticket(p_namespace, v_second))
    ) THEN
        PERFORM helper.queue_for(helper.ticket(p_namespace, v_first));
        PERFORM helper.queue_for(helper.ticket(p_namespace, v_second));
    END IF;

    IF v_first <> v_second THEN
        INSERT INTO name_registry.locks VALUES (p_namespace, v_first), (p_namespace, v_second)
        ON CONFLICT (namespace, target) DO UPDATE SET target = excluded.target;
    ELSE
        INSERT INTO name_registry.locks VALUES (p_namespace, v_first)
        ON CONFLICT (namespace, target) DO UPDATE SET target = excluded.target;
    END IF;
    RETURN clock_timestamp();
END $$;

CREATE OR REPLACE FUNCTION helper.lock_subject(p_namespace text, p_actor text, p_owner text)
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT helper.take_locks(
        p_namespace, helper.actor_lock(p_actor), helper.owner_lock(p_owner)
    )
$$;

-- Only gaining a name needs its keys. Until a name is given up for good, rivals see it as taken.
CREATE OR REPLACE FUNCTION helper.lock_name(p_namespace text, p_wanted name_registry.wanted)
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT helper.take_locks(
        p_namespace, helper.key_lock(p_wanted.name_key), helper.key_lock(p_wanted.look_key)
    )
$$;

-- One step of a write that needs any number of locks: each namespace with the target beside it.
CREATE OR REPLACE FUNCTION helper.lock_all(p_namespaces text[], p_targets bigint[])
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
    v_targets   bigint[];
    v_wait      integer;
    v_since     timestamptz;
BEGIN
    FOR v_namespace, v_targets IN
        SELECT namespace COLLATE "C", array_agg(DISTINCT target ORDER BY target)
        FROM unnest(p_namespaces, p_targets) AS t (namespace, target)
        WHERE target IS NOT NULL
        GROUP BY 1 ORDER BY 1
    LOOP
        v_wait := helper.wait_left();
        v_since := clock_timestamp();
        PERFORM FROM name_registry.lock_targets(v_namespace, v_targets, v_wait);
        PERFORM helper.spend_wait(v_since);
    END LOOP;
    RETURN clock_timestamp();
END $$;

CREATE OR REPLACE FUNCTION helper.lock_subjects(p_namespaces text[], p_actors text[], p_owners text[])
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT helper.lock_all(
        array_agg(namespace) || array_agg(namespace),
        array_agg(helper.actor_lock(actor)) || array_agg(helper.owner_lock(owner))
    )
    FROM unnest(p_namespaces, p_actors, p_owners) AS t (namespace, actor, owner)
$$;

CREATE OR REPLACE FUNCTION helper.lock_names(p_namespaces text[], p_names name_registry.wanted[])
RETURNS timestamptz LANGUAGE sql AS $$
    SELECT helper.lock_all(
        array_agg(namespace) || array_agg(namespace),
        array_agg(helper.key_lock(name_key)) || array_agg(helper.key_lock(look_key))
    )
    FROM unnest(p_namespaces, p_names) AS t (namespace, name, name_key, look_key, form)
    WHERE helper.is_exact(form) OR form IN ('placeholder', 'retired')
$$;
