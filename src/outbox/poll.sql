-- Leases the consumer's next changes to one worker. While the lease runs others get none, which
-- keeps the order.
CREATE OR REPLACE FUNCTION name_registry.poll(
    p_namespace text,
    p_consumer  text,
    p_limit     integer,
    p_lease     interval,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    c         name_registry.consumers;
    v_changes name_registry.change[];
BEGIN
    PERFORM helper.limit_waits(p_wait);
    SELECT * INTO c FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer;
    IF NOT FOUND THEN
        RETURN helper.answer('unknown_consumer');
    ELSIF c.leased_until > clock_timestamp() THEN
        RETURN helper.answer('applied');
    END IF;

    PERFORM helper.number_for_reader(p_namespace, c.position, p_limit);
    IF c.position >= helper.last_position(p_namespace) THEN
        RETURN helper.answer('applied');
    END IF;

    -- A locked row is another worker's, which is taking a lease or acknowledging one.
    SELECT * INTO c FROM name_registry.consumers WHERE namespace = p_namespace AND consumer = p_consumer
    FOR UPDATE SKIP LOCKED;
    IF NOT FOUND OR c.leased_until > clock_timestamp() THEN
        RETURN helper.answer('applied');
    END IF;

    v_changes := helper.changes_after(p_namespace, c.position, p_limit);
    IF cardinality(v_changes) = 0 THEN
        RETURN helper.answer('applied');
    END IF;

    c.lease := gen_random_uuid();
    c.leased_until := clock_timestamp() + p_lease;
    UPDATE name_registry.consumers SET lease = c.lease, leased_until = c.leased_until
    WHERE namespace = p_namespace AND consumer = p_consumer;
    RETURN helper.answer('applied', c.leased_until, p_id => c.lease, p_changes => v_changes);
END $$;
