-- An export goes to a player, so it names no other account and has no note of the staff's.

CREATE TYPE helper.kept_request AS (namespace text, request_id text, kept_until timestamptz);
CREATE TYPE helper.kept_rate AS (namespace text, action text, kept_until timestamptz);

-- Each row has one of these.
CREATE TYPE helper.exported AS (
    claim       helper.right,
    change      helper.change,
    hold_record helper.hold_record,
    request     helper.kept_request,
    rate        helper.kept_rate,
    unknown     helper.peer,
    passport    uuid,
    verdict     helper.verdict
);

-- What one namespace keeps about an owner or about an account. `p_exporter` is the only account that the result may
-- name, and the keys of `p_owners` are the only owners. `p_owners` is a JSON object, because an object finds a key
-- without a scan.
--
-- The party that is null is hidden from the planner, which would otherwise plan each statement anew for each owner.
CREATE FUNCTION helper.kept_about(p_namespace text, p_account text, p_owner text, p_exporter text, p_owners jsonb)
RETURNS SETOF helper.exported LANGUAGE plpgsql AS $$
DECLARE
    v_claim  name_registry.claims;
    v_change name_registry.changes;
    v_record name_registry.hold_records;
    v        record;
BEGIN
    FOR v_claim IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND owner = (SELECT p_owner)
        UNION ALL SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND actor = (SELECT p_account)
        UNION ALL SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND coalesce(placed_by, charged_to) = (SELECT p_account)
        UNION ALL SELECT * FROM name_registry.claims
        WHERE namespace = p_namespace AND kind = 'prepared' AND hold_account = (SELECT p_account) AND (SELECT p_account IS NOT NULL)
    LOOP
        RETURN NEXT ROW(
            helper.for_a_player(helper.claim_as_right(v_claim), p_exporter), NULL, NULL, NULL, NULL, NULL, NULL, NULL
        )::helper.exported;
    END LOOP;

    FOR v_change IN
        SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND owner = (SELECT p_owner)
        UNION ALL SELECT * FROM name_registry.changes WHERE namespace = p_namespace AND actor = (SELECT p_account)
    LOOP
        v_change.actor := CASE WHEN v_change.actor = p_exporter THEN p_exporter END;
        v_change.reason := NULL;
        RETURN NEXT ROW(NULL, helper.as_change(v_change), NULL, NULL, NULL, NULL, NULL, NULL)::helper.exported;
    END LOOP;

    FOR v_record IN
        SELECT * FROM name_registry.hold_records WHERE namespace = p_namespace AND owner = (SELECT p_owner)
        UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = p_namespace AND left_by = (SELECT p_owner)
        UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = p_namespace AND account = (SELECT p_account)
        UNION ALL SELECT * FROM name_registry.hold_records WHERE namespace = p_namespace AND actor = (SELECT p_account)
    LOOP
        v_record.actor := CASE WHEN v_record.actor = p_exporter THEN p_exporter END;
        v_record.account := CASE WHEN v_record.account = p_exporter THEN p_exporter END;
        v_record.owner := CASE WHEN p_owners ? ROW(p_namespace, v_record.owner)::text THEN v_record.owner END;
        v_record.reason := NULL;
        RETURN NEXT ROW(NULL, NULL, helper.as_hold_record(v_record), NULL, NULL, NULL, NULL, NULL)::helper.exported;
    END LOOP;

    FOR v IN
        SELECT request_id, ends_at FROM name_registry.requests WHERE namespace = p_namespace AND actor = (SELECT p_account) AND part = 0
    LOOP
        RETURN NEXT ROW(NULL, NULL, NULL, ROW(p_namespace, v.request_id, v.ends_at), NULL, NULL, NULL, NULL)::helper.exported;
    END LOOP;
    FOR v IN SELECT action, rested_at FROM name_registry.rates WHERE namespace = p_namespace AND actor = (SELECT p_account) LOOP
        RETURN NEXT ROW(NULL, NULL, NULL, NULL, ROW(p_namespace, v.action, v.rested_at), NULL, NULL, NULL)::helper.exported;
    END LOOP;
END $$;

-- Everything kept about the owners under all their ids, and about the account if one is given.
-- A row can be returned twice, once for its owner and once for its actor.
CREATE FUNCTION routine.export(p_actor text, p_namespaces text[], p_owners text[], p_deadline timestamptz)
RETURNS SETOF helper.exported LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_ids       helper.owner[] := helper.lineages(p_namespaces, p_owners);
    v_named     jsonb := (SELECT jsonb_object_agg(ROW(namespace, owner)::text, true) FROM unnest(v_ids));
    v_namespace text COLLATE "C";
    v_unknown   helper.peer;
    v_passport  uuid;
    v_refusal   helper.exported;
    o           helper.owner;
BEGIN
    v_refusal.verdict := CASE WHEN p_actor IS NULL THEN helper.absence_refusal(p_namespaces[1]) END;
    RETURN NEXT v_refusal;
    FOREACH v_passport IN ARRAY helper.passports_of(v_ids) LOOP
        RETURN NEXT ROW(NULL, NULL, NULL, NULL, NULL, NULL, v_passport, NULL)::helper.exported;
    END LOOP;
    FOREACH o IN ARRAY v_ids LOOP
        v_namespace := o.namespace;
        IF o.name IS NOT NULL THEN
            RETURN NEXT ROW(
                helper.name_as_right(v_namespace, o.state::text::name_registry.claim_kind, o.owner, helper.name_of(o)),
                NULL, NULL, NULL, NULL, NULL, NULL, NULL
            )::helper.exported;
        END IF;
        RETURN QUERY SELECT * FROM helper.kept_about(v_namespace, NULL, o.owner, p_actor, v_named);
    END LOOP;
    FOREACH v_namespace IN ARRAY helper.namespaces_of(p_actor) LOOP
        RETURN QUERY SELECT * FROM helper.kept_about(v_namespace, p_actor, NULL, p_actor, v_named);
    END LOOP;
    FOREACH v_unknown IN ARRAY helper.unknown_owners(p_namespaces, p_owners) LOOP
        RETURN NEXT ROW(NULL, NULL, NULL, NULL, NULL, v_unknown, NULL, NULL)::helper.exported;
    END LOOP;
END $$;
