-- Leases the consumer's next changes to one worker. While the lease runs others get none, which
-- keeps the order.
CREATE OR REPLACE FUNCTION name_registry.poll(
    p_namespace text,
    p_consumer  text,
    p_limit     integer,
    p_lease     interval
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    n         name_registry.namespaces;
    c         name_registry.consumers;
    v_changes name_registry.change[];
BEGIN
    n := helper.number_changes(p_namespace, p_limit);
    SELECT * INTO c FROM name_registry.consumers
    WHERE namespace = p_namespace AND consumer = p_consumer
    FOR UPDATE;

    IF NOT FOUND THEN
        RETURN helper.answer('unknown_consumer');
    ELSIF c.position >= n.last_position OR c.leased_until > clock_timestamp() THEN
        RETURN helper.answer('applied');
    END IF;

    v_changes := helper.changes_after(p_namespace, c.position, p_limit);
    c.lease := gen_random_uuid();
    c.leased_until := clock_timestamp() + p_lease;
    UPDATE name_registry.consumers SET lease = c.lease, leased_until = c.leased_until
    WHERE namespace = p_namespace AND consumer = p_consumer;
    RETURN helper.answer('applied', c.leased_until, p_id => c.lease, p_changes => v_changes);
END $$;
