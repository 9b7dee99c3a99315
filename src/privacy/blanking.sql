-- Blanks everything but the keys in the requests of an actor, or in the requests about an owner. One of those two
-- arguments is null, so the statement is planned on each call, to use the index for the argument that is given.
CREATE FUNCTION helper.blank_requests(p_namespace text, p_actor text, p_owner text)
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE name_registry.requests
    SET fingerprint = NULL, owner = NULL, version = NULL, generation = NULL, moment = NULL, carried = NULL
    WHERE namespace = p_namespace AND (actor = p_actor OR owner = p_owner);
END $$;

-- Ends an owner's claims, and removes the owner from the claims on names that it left. A sale stays for its buyer. A
-- block that came with a forced rename stays, but loses its reason, because the reason is a note about the owner.
CREATE FUNCTION helper.forget_holds(p_namespace text, p_owner text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_all       text[] := helper.with_successors(p_namespace);
    v_namespace text COLLATE "C";
    v           record;
BEGIN
    -- A merge copies a hold even if its owner has moved away. Then only the id links the copy to the original.
    FOR v IN DELETE FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_owner RETURNING id LOOP
        FOREACH v_namespace IN ARRAY v_all[2:] LOOP
            DELETE FROM name_registry.claims WHERE namespace = v_namespace AND id = v.id AND kind <> 'reserved' AND (owner IS NULL) IS TRUE;
            DELETE FROM name_registry.hold_records WHERE namespace = v_namespace AND lifted_claim = v.id;
            DELETE FROM name_registry.import_holds WHERE namespace = v_namespace AND id = v.id;
        END LOOP;
    END LOOP;

    FOR v IN
        SELECT id FROM name_registry.claims WHERE namespace = p_namespace AND left_by = p_owner
        UNION ALL
        SELECT id FROM name_registry.hold_records WHERE namespace = p_namespace AND left_by = p_owner
    LOOP
        FOREACH v_namespace IN ARRAY v_all LOOP
            UPDATE name_registry.claims SET reason = NULL, left_by = NULL
            WHERE namespace = v_namespace AND id = v.id AND kind <> 'reserved';
            -- This comes after the update of the claim, so that a concurrent lift of the claim has committed its record
            -- by now.
            DELETE FROM name_registry.hold_records WHERE namespace = v_namespace AND lifted_claim = v.id;
        END LOOP;
        -- A report keeps a sale that its buyer can still redeem. An unfinished job stages the rest again.
        DELETE FROM name_registry.import_holds WHERE id = v.id AND (fate = 'end' OR position IS NULL) IS TRUE;
    END LOOP;
    DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND left_by = p_owner;
    DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND owner = p_owner;
END $$;

-- Blanks what one namespace knows of an owner, and adds the erasure to the outbox unless the owner is already erased.
-- Call this with the owner locked.
CREATE FUNCTION helper.blank_owner(p_namespace text, p_owner text) RETURNS helper.change LANGUAGE plpgsql AS $$
DECLARE
    o     helper.owner := helper.owner_row(p_namespace, p_owner);
    v_job record;
BEGIN
    PERFORM helper.blank_requests(p_namespace, NULL, p_owner);
    UPDATE name_registry.changes
    SET old_name = NULL, old_key = NULL, new_name = NULL, new_key = NULL, actor = NULL, reason = NULL
    WHERE namespace = p_namespace AND owner = p_owner;
    PERFORM helper.forget_holds(p_namespace, p_owner);

    -- Plans and reports of imports into this namespace, and of merges out of it.
    DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND owner = p_owner
      AND (peer_owner IS NULL OR given_name IS NOT NULL);
    DELETE FROM name_registry.import_holds WHERE namespace = p_namespace AND owner = p_owner;
    DELETE FROM name_registry.import_holds WHERE namespace = p_namespace AND source_owner = p_owner AND (source = p_namespace) IS TRUE;
    FOR v_job IN SELECT namespace, job FROM name_registry.imports WHERE p_namespace = ANY (sources) LOOP
        DELETE FROM name_registry.import_rows
        WHERE namespace = v_job.namespace AND job = v_job.job
          AND peer_namespace = p_namespace AND peer_owner = p_owner;
        DELETE FROM name_registry.import_holds
        WHERE namespace = v_job.namespace AND source_owner = p_owner AND (source = p_namespace) IS TRUE;
    END LOOP;

    RETURN CASE WHEN o.state <> 'erased' THEN helper.write_change(o, 'erased', NULL, NULL, p_state => 'erased') END;
END $$;

-- Takes the account out of every plan and report, even if the target is paused for its plan.
CREATE FUNCTION helper.blank_reported_holds(p_actor text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
BEGIN
    FOR v_namespace IN SELECT DISTINCT namespace FROM name_registry.import_holds WHERE account = p_actor LOOP
        DELETE FROM name_registry.import_holds WHERE namespace = v_namespace AND account = p_actor AND (source_owner IS NULL) IS TRUE;
        UPDATE name_registry.import_holds SET account = NULL WHERE namespace = v_namespace AND account = p_actor;
    END LOOP;
END $$;

-- Takes the account out of one namespace. Call it with the actor locked.
CREATE FUNCTION helper.blank_account(p_namespace text, p_actor text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.blank_requests(p_namespace, p_actor, NULL);
    UPDATE name_registry.changes SET actor = NULL WHERE namespace = p_namespace AND actor = p_actor;
    UPDATE name_registry.claims SET placed_by = NULL, charged_to = NULL
    WHERE namespace = p_namespace AND coalesce(placed_by, charged_to) = p_actor;
    UPDATE name_registry.claims SET hold_account = NULL WHERE namespace = p_namespace AND kind = 'prepared' AND hold_account = p_actor;
    -- A hold on a name that an owner left stays for that owner.
    UPDATE name_registry.claims SET actor = NULL
    WHERE namespace = p_namespace AND actor = p_actor
      AND (kind IN ('former', 'vacated') AND owner IS NOT NULL AND NOT is_for_actor_alone) IS TRUE;
    DELETE FROM name_registry.claims WHERE namespace = p_namespace AND actor = p_actor;
    DELETE FROM name_registry.hold_records WHERE namespace = p_namespace AND account = p_actor;
    UPDATE name_registry.hold_records SET actor = NULL WHERE namespace = p_namespace AND actor = p_actor;
    DELETE FROM name_registry.rates WHERE namespace = p_namespace AND actor = p_actor;
END $$;
