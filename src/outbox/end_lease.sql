-- Ends a lease, and moves the consumer to `p_through` if that is given. A lease that has passed
-- to another worker changes nothing.
CREATE OR REPLACE FUNCTION name_registry.end_lease(
    p_namespace text,
    p_consumer  text,
    p_lease     uuid,
    p_through   bigint,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    PERFORM helper.await_standby_at_commit(p_namespace);
    UPDATE name_registry.consumers
    SET position = greatest(position, p_through), lease = NULL, leased_until = NULL
    WHERE namespace = p_namespace AND consumer = p_consumer AND lease = p_lease;

    RETURN helper.answer(CASE WHEN FOUND OR p_through IS NULL THEN 'applied' ELSE 'lease_lost' END);
END $$;
