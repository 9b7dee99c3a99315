-- Lists where staged rows and current names disagree. An owner that changed after this transaction began is skipped,
-- because the host's row may have been read before that change.
CREATE FUNCTION routine.drift(p_namespace text, p_key_scheme text, p_job text, p_limit integer, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, total bigint, row_position bigint, owner text, in_host text, in_registry text)
LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_began    timestamptz := transaction_timestamp();
BEGIN
    verdict := helper.reading_refusal(p_namespace, p_key_scheme);
    IF verdict.outcome IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;

    RETURN QUERY
    SELECT NULL::helper.verdict, count(*) OVER (), i.position, coalesce(i.owner, o.owner), i.name, o.name
    FROM (
        SELECT r.position, r.owner, r.name FROM name_registry.import_rows AS r
        WHERE r.namespace = p_namespace AND r.job = p_job
    ) AS i
    FULL JOIN (
        SELECT t.owner, t.changed_at, CASE WHEN t.state = 'current' THEN t.name END AS name
        FROM name_registry.owners AS t WHERE t.namespace = p_namespace
    ) AS o ON o.owner = i.owner
    WHERE i.name IS DISTINCT FROM o.name AND (o.changed_at < v_began) IS NOT FALSE
    ORDER BY 3, 4
    LIMIT p_limit;
END $$;
