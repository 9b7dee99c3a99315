-- Holds the name of an owner that is released or moves away. If the owner's own player does that, all the names that
-- the owner leaves count against the quota of the player's account. The account's oldest holds beyond the quota end.
-- Call this with the actor and the account locked.
CREATE FUNCTION helper.leave_holds(p_subject helper.subject, p_before helper.owner, p_hold helper.hold_rule, p_quota integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
    v_payer     text := coalesce(p_subject.account, p_subject.actor);
    v_now       timestamptz := clock_timestamp();
    v_holds     helper.right[];
    v_left_at   timestamptz[];
    c           name_registry.claims;
    o           helper.owner;
    v           record;
BEGIN
    PERFORM helper.hold_old_name(p_before, 'vacated', p_hold, p_subject.account);

    PERFORM FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = p_before.owner
      AND (actor = p_subject.actor AND kind IN ('created', 'renamed') AND reason IS NULL) IS TRUE;
    IF p_subject.role = 'staff' OR (NOT FOUND AND p_subject.account IS DISTINCT FROM p_subject.actor) THEN
        RETURN;
    END IF;

    UPDATE name_registry.claims SET charged_to = v_payer
    WHERE namespace = v_namespace AND owner = p_before.owner AND kind IN ('former', 'vacated', 'proposed');
    IF NOT FOUND THEN
        RETURN;
    END IF;

    FOR c IN
        SELECT * FROM name_registry.claims
        WHERE namespace = v_namespace AND coalesce(placed_by, charged_to) = v_payer
          AND (charged_to IS NOT NULL AND ends_at > v_now) IS TRUE
        -- A locked row is being deleted already, and waiting for it could deadlock.
        FOR UPDATE SKIP LOCKED
    LOOP
        o := helper.owner_row(v_namespace, c.owner);
        CONTINUE WHEN o.state = 'current';
        v_holds := v_holds || helper.claim_as_right(c);
        v_left_at := v_left_at || o.changed_at;
    END LOOP;

    FOR v IN
        SELECT name_key, id FROM ROWS FROM (unnest(v_left_at), unnest(v_holds)) AS hold (left_at)
        ORDER BY left_at DESC NULLS LAST, kind = 'vacated' DESC, kind, name_key COLLATE "C" OFFSET p_quota
    LOOP
        PERFORM helper.drop_claim(v_namespace, v.name_key, v.id);
    END LOOP;
END $$;
