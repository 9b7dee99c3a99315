-- What another database needs to know of an owner, besides its name and its rights.
CREATE TYPE helper.papers AS (passport uuid, version bigint, renamed_at timestamptz, needs_name boolean);

-- Keeps an owner as it is until the verdict of the world that it is going to. The first row has the prepared claim and,
-- while that is not settled, the owner's papers. Each of the others has a right that the owner takes along.
CREATE FUNCTION routine.depart(
    p_namespace   text,
    p_key_scheme  text,
    p_subject     helper.subject,
    p_request     helper.request,
    p_destination helper.peer,
    p_world       helper.world,
    p_deadline    timestamptz
) RETURNS TABLE (reply helper.prepared_reply, papers helper.papers, carried helper.right) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_closure  helper.verdict := helper.lock_across(
        ARRAY[ROW(p_namespace, p_key_scheme, helper.subject_locks(p_subject.actor, p_subject.owner))::helper.locks_in], p_deadline
    );
    t          helper.traveller := helper.traveller_at(p_namespace, p_subject.owner, NULL);
    v_verdict  helper.verdict :=
        coalesce(helper.replay(p_namespace, p_request, p_deadline), v_closure, helper.owner_refusal(p_subject, t.self));
BEGIN
    IF v_verdict.outcome IS NULL THEN
        v_verdict := helper.prepare_name(p_namespace, p_subject, p_request, helper.name_of(t.self), p_world, p_destination);
    END IF;
    reply := helper.with_prepared(v_verdict, p_namespace, p_request, p_world, p_destination.namespace, p_deadline);

    IF (helper.prepared_claim(p_namespace, p_subject.owner, (reply.value).generation, p_destination.namespace)).id IS NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;
    papers := ROW(helper.issue_passport(p_namespace, p_subject.owner), (t.self).version, (t.self).renamed_at, (t.self).needs_name);
    RETURN NEXT;
    RETURN QUERY SELECT NULL::helper.prepared_reply, NULL::helper.papers, r FROM unnest(t.rights) AS r ORDER BY kind, name_key, look_key;
END $$;
