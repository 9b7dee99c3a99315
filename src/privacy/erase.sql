-- Locks the owners, and the account in the namespaces that know it. Returns why they cannot be erased just now.
CREATE FUNCTION helper.lock_for_erasure(p_actor text, p_homes text[], p_ids helper.owner[], p_deadline timestamptz)
RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_places    text[] := ARRAY(SELECT unnest(p_homes) COLLATE "C" UNION SELECT namespace FROM unnest(p_ids) ORDER BY 1);
    v_namespace text COLLATE "C";
    v_scheme    text;
    v_locks     helper.locks_in[] := '{}';
BEGIN
    FOREACH v_namespace IN ARRAY v_places LOOP
        v_scheme := helper.key_scheme_of(v_namespace);
        CONTINUE WHEN v_scheme IS NULL;
        v_locks := v_locks || ROW(
            v_namespace, v_scheme,
            ARRAY(SELECT unnest(helper.subject_locks(NULL, owner)) FROM unnest(p_ids) WHERE namespace = v_namespace)
                || CASE WHEN v_namespace = ANY (p_homes) THEN helper.actor_lock(p_actor) END
        )::helper.locks_in;
    END LOOP;
    PERFORM helper.lock_across(v_locks, p_deadline);

    FOREACH v_namespace IN ARRAY v_places LOOP
        -- An import or a move under way could bring a name back. A merged namespace can still be erased from.
        IF (helper.state_refusal(v_namespace, NULL)).outcome = 'paused' OR (helper.move_of(v_namespace)).stage NOT IN ('here', 'gone') THEN
            RETURN helper.answer('paused');
        END IF;
        -- Numbering and retention also write to old changes, in a different order, so they are kept out.
        PERFORM FROM routine.lock_outbox(v_namespace, p_deadline);
    END LOOP;
    PERFORM helper.keep_deadline(p_deadline);

    -- A namespace that is arriving may have rows of the account that are not copied yet.
    PERFORM FROM name_registry.moves WHERE stage = 'arriving' AND p_actor IS NOT NULL;
    IF FOUND THEN
        RETURN helper.answer('paused');
    END IF;

    FOREACH v_namespace IN ARRAY p_homes LOOP
        PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor AND kind = 'prepared';
        IF FOUND THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Erases the owners under all their ids, and the account if one is given. Without an account, an unknown owner
-- is a refusal. Each row has a refusal, a change, a listed owner that is unknown, or a passport.
CREATE FUNCTION routine.erase(p_actor text, p_namespaces text[], p_owners text[], p_deadline timestamptz)
RETURNS TABLE (verdict helper.verdict, change helper.change, unknown helper.peer, passport uuid) LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_homes     text[] := helper.namespaces_of(p_actor);
    v_seen      helper.owner[] := helper.lineages(p_namespaces, p_owners);
    v_refusal   helper.verdict := helper.lock_for_erasure(p_actor, v_homes, v_seen, p_deadline);
    v_ids       helper.owner[] := helper.lineages(p_namespaces, p_owners);
    v_unknown   helper.peer[] := helper.unknown_owners(p_namespaces, p_owners);
    v_namespace text COLLATE "C";
    o           helper.owner;
BEGIN
    IF v_refusal.outcome IS NULL AND cardinality(v_ids) > cardinality(v_seen) THEN
        RAISE serialization_failure USING MESSAGE = 'an owner moved while it was being erased';
    END IF;
    verdict := coalesce(
        CASE WHEN p_actor IS NULL THEN helper.absence_refusal(p_namespaces[1]) END,
        v_refusal,
        (SELECT helper.answer('pending') FROM unnest(v_ids) AS id WHERE helper.waits_for_a_world(id) LIMIT 1),
        CASE WHEN p_actor IS NULL AND cardinality(v_unknown) > 0 THEN helper.answer('unknown_owner') END
    );
    IF verdict.outcome IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;

    FOREACH o IN ARRAY v_ids LOOP
        change := helper.blank_owner(o.namespace, o.owner);
        RETURN NEXT;
    END LOOP;
    FOREACH v_namespace IN ARRAY v_homes LOOP
        PERFORM helper.blank_account(v_namespace, p_actor);
    END LOOP;
    PERFORM helper.blank_reported_holds(p_actor);
    -- An account that is erased already is in no namespace, so nothing was locked or written.
    PERFORM helper.await_standby_at_commit('');

    change := NULL;
    FOREACH unknown IN ARRAY v_unknown LOOP
        RETURN NEXT;
    END LOOP;
    unknown := NULL;
    FOREACH passport IN ARRAY helper.passports_of(v_ids) LOOP
        RETURN NEXT;
    END LOOP;
END $$;
