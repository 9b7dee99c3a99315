-- Every call has one deadline, after which it waits no more. PostgreSQL has only `lock_timeout`, which counts
-- for each lock anew. So a routine sets that to the time that is left: when it begins, and after it has waited.

-- The deadline is worked out in an argument of the call. Inside a routine, the routine's own `lock_timeout` hides the
-- host's.
CREATE FUNCTION helper.deadline(p_limit interval) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT statement_timestamp() + least(p_limit, nullif(current_setting('lock_timeout'), '0')::interval)
$$;

-- The next three functions always return true, so that they can be called in a condition or an assignment. PL/pgSQL
-- runs those much faster than a PERFORM.
CREATE FUNCTION helper.set_lock_timeout(p_deadline timestamptz) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN set_config(
        'lock_timeout',
        least(greatest(ceil(date_part('epoch', p_deadline - clock_timestamp()) * 1000), 1), 2147483647)::integer::text,
        true
    ) IS NOT NULL;
END $$;

-- The first declaration of every routine calls this. A routine starts with a `lock_timeout` of five seconds.
CREATE FUNCTION helper.limit_waits(p_deadline timestamptz) RETURNS boolean LANGUAGE sql AS $$
    SELECT p_deadline - statement_timestamp() = interval '5 s' OR helper.set_lock_timeout(p_deadline)
$$;

-- Call this after a step that may have waited. It does nothing in a call's first 100 ms, and most calls end sooner.
CREATE FUNCTION helper.keep_deadline(p_deadline timestamptz) RETURNS boolean LANGUAGE sql AS $$
    SELECT clock_timestamp() - statement_timestamp() < interval '100 ms' OR helper.set_lock_timeout(p_deadline)
$$;

-- A new deadline for a routine that has worked for a long time, since work does not count as waiting. It allows the
-- same length of time again, starting now.
CREATE FUNCTION helper.renewed(p_deadline timestamptz) RETURNS timestamptz LANGUAGE sql AS $$
    SELECT clock_timestamp() + (p_deadline - statement_timestamp())
$$;
