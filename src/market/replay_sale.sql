-- For a sale whose request does not match the recorded request. It may still be the same request, if a merge has given
-- the buyer or the heir another id. Their earlier ids are in other namespaces, which `sell` cannot read on Citus.
CREATE FUNCTION routine.replay_sale(
    p_namespace text,
    p_request   helper.request,
    p_buyer     helper.party,
    p_heir      helper.party,
    p_deadline  timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    r          record := helper.record_of(p_namespace, p_request);
BEGIN
    PERFORM FROM helper.lineage(p_namespace, p_buyer.owner) AS buyer, helper.lineage(p_namespace, p_heir.owner) AS heir
    WHERE r.fingerprint = helper.digest_with(
        p_request, ARRAY[r.owner, p_buyer.owner, p_heir.owner], ARRAY[(r.carried).owner, buyer.as_owner, heir.as_owner]
    );
    IF FOUND THEN
        p_request.digest := r.fingerprint;
    END IF;
    RETURN coalesce(helper.replay(p_namespace, p_request, p_deadline), helper.answer('request_mismatch'));
END $$;
