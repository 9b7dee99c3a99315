-- Numbers a batch of changes, and returns the last position given. A standby can number none.
CREATE OR REPLACE FUNCTION name_registry.outbox_head(
    p_namespace     text,
    p_limit         integer,
    p_wait          integer,
    OUT head        bigint,
    OUT has_backlog boolean
) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.limit_waits(p_wait);
    has_backlog := false;
    IF current_setting('transaction_read_only') = 'off' THEN
        has_backlog := helper.number_changes(p_namespace, p_limit) = p_limit;
    END IF;
    head := helper.last_position(p_namespace);
    PERFORM helper.await_standby_at_commit(p_namespace);
END $$;
