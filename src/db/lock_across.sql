-- Locks for a write that spans namespaces.

-- On Citus, such a write runs on the coordinator, whose queues and `lock_timeout` have no effect on a worker. When this
-- routine is called in FROM, it runs on the namespace's worker.
CREATE FUNCTION routine.lock_on_worker(p_namespace text, p_key_scheme text, p_locks bigint[], p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN helper.lock(p_namespace, p_key_scheme, p_locks, p_deadline);
END $$;

CREATE TYPE helper.locks_in AS (namespace text COLLATE "C", key_scheme text, locks bigint[]);

-- Takes the locks of one step, one namespace after another in sorted order. If a namespace is closed, returns its
-- refusal.
CREATE FUNCTION helper.lock_across(p_locks helper.locks_in[], p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_namespace  text COLLATE "C";
    v_key_scheme text;
    v_locks      bigint[];
    v_verdict    helper.verdict;
    v_refusal    helper.verdict;
BEGIN
    FOR v_namespace, v_key_scheme, v_locks IN
        SELECT namespace COLLATE "C", min(key_scheme), helper.in_lock_order(array_agg(lock))
        FROM unnest(p_locks) LEFT JOIN unnest(locks) AS lock ON true
        GROUP BY 1 ORDER BY 1
    LOOP
        SELECT * INTO v_verdict FROM routine.lock_on_worker(v_namespace, v_key_scheme, v_locks, p_deadline);
        IF v_verdict.outcome IS NOT NULL THEN
            v_refusal := v_verdict;
        END IF;
    END LOOP;
    PERFORM helper.keep_deadline(p_deadline);
    RETURN v_refusal;
END $$;

-- Locks a name that a write finds only after it has taken its other locks, which is rare. This breaks the order of
-- locks, so two such writes can deadlock. It waits at most for the routine's current `lock_timeout`.
CREATE FUNCTION helper.lock_late(p_namespace text, p_locks bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.lock_across(
        ARRAY[ROW(p_namespace, NULL, p_locks)::helper.locks_in], clock_timestamp() + current_setting('lock_timeout')::interval
    );
END $$;
