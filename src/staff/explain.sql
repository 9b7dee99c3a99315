-- The rows are, in order: the namespace's refusal if it has one, a refusal if the name has no free tag, and each right
-- that the judge would see.
CREATE FUNCTION routine.explain(p_namespace text, p_key_scheme text, p_wanted helper.wanted, p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, value helper.right) LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    verdict := helper.refusal_unless_open(p_namespace, p_key_scheme);
    RETURN NEXT;
    verdict := helper.name_refusal(p_namespace, NULL, helper.with_drawn_tag(p_namespace, NULL, p_wanted));
    IF verdict.outcome = 'no_free_tag' THEN
        RETURN NEXT;
    END IF;
    -- A look-alike can be a reading too.
    RETURN QUERY
    SELECT NULL::helper.verdict, r FROM (
        SELECT DISTINCT ON (id, owner) r FROM unnest(helper.rights_on(p_namespace, p_wanted)) AS r
        WHERE NOT helper.goes_with_placeholder(kind) ORDER BY id, owner, via
    ) AS found
    ORDER BY (r).via <> 'name', (r).via, (r).kind <> 'current', (r).name_key COLLATE "C", (r).kind;
END $$;
