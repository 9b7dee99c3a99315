-- By way of UTC, because Citus takes only immutable arithmetic in an UPDATE.
CREATE FUNCTION helper.earlier(p_time timestamptz, p_by interval)
RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT timezone('UTC', timezone('UTC', p_time) - p_by)
$$;

CREATE FUNCTION helper.earlier_change(c name_registry.carried_change, p_by interval)
RETURNS name_registry.carried_change LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    c.changed_at := helper.earlier(c.changed_at, p_by);
    RETURN c;
END $$;

-- Moves every stored time of a namespace back. Rust calls it only in a test's database or transaction.
CREATE FUNCTION routine.pass_time(p_namespace text, p_time interval, p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    UPDATE name_registry.owners
    SET changed_at = helper.earlier(changed_at, p_time), renamed_at = helper.earlier(renamed_at, p_time)
    WHERE namespace = p_namespace;

    UPDATE name_registry.requests
    SET ends_at = helper.earlier(ends_at, p_time), moment = helper.earlier(moment, p_time),
        carried = helper.earlier_change(carried, p_time)
    WHERE namespace = p_namespace;

    UPDATE name_registry.hold_records
    SET recorded_at = helper.earlier(recorded_at, p_time), ends_at = helper.earlier(ends_at, p_time)
    WHERE namespace = p_namespace;

    UPDATE name_registry.claims SET since = helper.earlier(since, p_time), ends_at = helper.earlier(ends_at, p_time)
    WHERE namespace = p_namespace;

    UPDATE name_registry.changes SET changed_at = helper.earlier(changed_at, p_time) WHERE namespace = p_namespace;
    UPDATE name_registry.rates SET rested_at = helper.earlier(rested_at, p_time) WHERE namespace = p_namespace;
    UPDATE name_registry.consumers SET leased_until = helper.earlier(leased_until, p_time) WHERE namespace = p_namespace;
    UPDATE name_registry.import_rows SET renamed_at = helper.earlier(renamed_at, p_time) WHERE namespace = p_namespace;
    UPDATE name_registry.import_holds SET ends_at = helper.earlier(ends_at, p_time) WHERE namespace = p_namespace;
    UPDATE name_registry.imports
    SET paused_at = helper.earlier(paused_at, p_time), done_at = helper.earlier(done_at, p_time),
        carried_through = helper.earlier(carried_through, p_time)
    WHERE namespace = p_namespace;
    UPDATE name_registry.moves SET since = helper.earlier(since, p_time) WHERE namespace = p_namespace;
    RETURN helper.answer('applied');
END $$;
