-- Takes a page of the claims of a source or of the target, with the keys that they have in the target, and stages the
-- holds, blocks and bars among them. The page has all the claims with keys after `p_after` and up to `p_through`, or up
-- to the last key if `p_through` is null. Each item of `p_readings` belongs to the claim at the same index of
-- `p_readings_of`. Returns how many claims it has staged or marked as gone.
CREATE FUNCTION routine.import_stage_holds(
    p_namespace   text,
    p_job         text,
    p_source      text,
    p_after       text,
    p_through     text,
    p_ids         uuid[],
    p_name_keys   text[],
    p_look_keys   text[],
    p_patterns    text[],
    p_readings    text[],
    p_readings_of uuid[],
    p_deadline    timestamptz,
    OUT stop      helper.stop,
    OUT value     bigint
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_now      timestamptz := clock_timestamp();
    v_staged   uuid[] := '{}';
    v_id       uuid;
    v          helper.wanted;
    c          record;
BEGIN
    stop := helper.stage_stop(j.stage, '{staging, planned}');
    IF stop.snag IS NOT NULL THEN
        PERFORM helper.delete_orphan_rows(p_namespace);
        RETURN;
    END IF;

    FOR v_id, v.name_key, v.look_key, v.pattern, v.readings IN
        SELECT id, name_key, look_key, pattern, readings
        FROM unnest(p_ids, p_name_keys, p_look_keys, p_patterns) AS page (id, name_key, look_key, pattern)
        LEFT JOIN (
            SELECT id, array_agg(reading) FROM unnest(p_readings_of, p_readings) AS r (id, reading) GROUP BY id
        ) AS r (id, readings) USING (id)
    LOOP
        c := helper.claim_row(p_source, v_id);
        IF (helper.is_hold(c.kind) OR c.kind IN ('blocked', 'barred')) AND helper.is_live(c.kind, c.ends_at, v_now)
            AND c.copied_by IS DISTINCT FROM p_job
        THEN
            PERFORM helper.stage_hold(j, c, v);
            v_staged := v_staged || v_id;
        END IF;
    END LOOP;

    UPDATE name_registry.import_holds SET has_gone = true
    WHERE namespace = p_namespace AND job = p_job AND source = p_source AND source_key > p_after
      AND source_key <= coalesce(p_through, chr(1114111)) AND id <> ALL (v_staged);
    GET DIAGNOSTICS value = ROW_COUNT;
    value := value + cardinality(v_staged);
END $$;
