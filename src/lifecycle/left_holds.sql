-- Holds the name of an owner that is released or moves away. If its own player does that, all the
-- names that it leaves count against that player, whose oldest holds end. Call it with the actor locked.
CREATE OR REPLACE FUNCTION helper.leave_holds(
    p_rules   name_registry.rules,
    p_subject name_registry.subject,
    p_account text,
    p_before  name_registry.owners,
    p_quota   integer
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
    v_now       timestamptz := clock_timestamp();
    v_holds     name_registry.claims[] := '{}';
    v_left_at   timestamptz[] := '{}';
    v_hold      name_registry.claims;
    o           name_registry.owners;
    v           record;
BEGIN
    PERFORM helper.hold_old_name(p_rules, helper.account(p_account, p_subject), p_before, 'vacated');

    PERFORM FROM name_registry.changes
    WHERE namespace = v_namespace AND owner = p_before.owner
      AND (actor = p_subject.actor AND kind IN ('created', 'renamed')) IS TRUE;
    IF p_quota IS NULL OR NOT (FOUND OR p_account = p_subject.actor) THEN
        RETURN;
    END IF;

    UPDATE name_registry.claims SET placed_by = p_subject.actor
    WHERE namespace = v_namespace AND owner = p_before.owner AND kind IN ('former', 'vacated');
    IF NOT FOUND THEN
        RETURN;
    END IF;

    FOR v_hold IN
        SELECT * FROM name_registry.claims
        WHERE namespace = v_namespace AND placed_by = p_subject.actor
          AND (kind IN ('former', 'vacated') AND ends_at > v_now) IS TRUE
        -- A locked row is being deleted already, and waiting for it could deadlock.
        FOR UPDATE SKIP LOCKED
    LOOP
        o := helper.owner_row(v_namespace, v_hold.owner);
        CONTINUE WHEN o.state = 'current';
        v_holds := v_holds || v_hold;
        v_left_at := v_left_at || o.changed_at;
    END LOOP;

    FOR v IN
        SELECT name_key, kind, actor
        FROM ROWS FROM (unnest(v_holds), unnest(v_left_at)) AS hold
        ORDER BY hold.unnest DESC NULLS LAST, kind DESC OFFSET p_quota
    LOOP
        DELETE FROM name_registry.claims
        WHERE namespace = v_namespace AND name_key = v.name_key AND kind = v.kind AND actor = v.actor;
    END LOOP;
END $$;
