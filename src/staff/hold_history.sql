-- Each filter may be null, so the statement is planned anew for those that are given.
CREATE FUNCTION helper.hold_records_in(
    p_namespace text,
    p_kind     text,
    p_name_key  text,
    p_account   text,
    p_owner     text,
    p_before    timestamptz,
    p_id        uuid,
    p_limit     integer
) RETURNS helper.hold_record[] LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_records helper.hold_record[] := '{}';
    r         name_registry.hold_records;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.hold_records
        WHERE namespace = p_namespace AND (p_kind IS NULL OR kind = p_kind) AND (p_name_key IS NULL OR name_key = p_name_key)
          AND (p_account IS NULL OR account = p_account) AND (p_owner IS NULL OR owner = p_owner)
          AND (coalesce(p_name_key, p_account, p_owner) IS NOT NULL OR CASE WHEN p_kind IS NULL THEN name <> '' ELSE name_key <> '' END)
          AND (p_before IS NULL OR (recorded_at, id) < (p_before, p_id))
        ORDER BY recorded_at DESC, id DESC LIMIT p_limit
    LOOP
        v_records := v_records || helper.as_hold_record(r);
    END LOOP;
    RETURN v_records;
END $$;

-- The latest records of the namespace and of those merged into it, or of an owner under all its ids.
CREATE FUNCTION routine.hold_history(
    p_namespace text,
    p_kind     text,
    p_schemes   text[],
    p_name_keys text[],
    p_party     helper.party,
    p_before    timestamptz,
    p_id        uuid,
    p_limit     integer,
    p_deadline  timestamptz
) RETURNS TABLE (verdict helper.verdict, value helper.hold_record) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_records  helper.hold_record[] := '{}';
    v          record;
BEGIN
    verdict := helper.absence_refusal(p_namespace);
    RETURN NEXT;
    FOR v IN
        SELECT * FROM helper.lineage(p_namespace, p_party.owner) WHERE p_party.owner IS NOT NULL
        UNION ALL
        SELECT unnest(helper.with_predecessors(ARRAY[p_namespace])), NULL WHERE p_party.owner IS NULL
    LOOP
        v_records := v_records || helper.hold_records_in(
            v.in_namespace, p_kind,
            CASE WHEN p_schemes <> '{}' THEN helper.key_in(v.in_namespace, p_schemes, p_name_keys) END,
            p_party.account, v.as_owner, p_before, p_id, p_limit
        );
    END LOOP;
    RETURN QUERY SELECT NULL::helper.verdict, r FROM unnest(v_records) AS r ORDER BY recorded_at DESC, id DESC LIMIT p_limit;
END $$;
