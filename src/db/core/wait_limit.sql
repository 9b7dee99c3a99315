-- A call's `p_wait`: how many milliseconds it may wait. It is worked out as an argument, because
-- inside a routine the host's own `lock_timeout` is hidden by the routine's.
--
-- It is called IMMUTABLE so that Citus works it out on the coordinator, where the host's setting is.
-- No cached plan can keep its result, because its arguments are always parameters.
CREATE OR REPLACE FUNCTION name_registry.wait_limit(p_limit integer, p_spent integer)
RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF current_setting('lock_timeout') = '0' THEN
        RETURN p_limit - p_spent;
    END IF;
    RETURN least(p_limit, helper.wait_left()) - p_spent;
END $$;
