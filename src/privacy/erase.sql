-- Erases the owners under all their ids, and the account if one is given. Returns the changes,
-- and the indexes of the owners that are unknown.
CREATE OR REPLACE FUNCTION name_registry.erase(
    p_actor         text,
    p_namespaces    text[],
    p_owners        text[],
    p_skips_unknown boolean DEFAULT false,
    p_wait          integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_homes     text[] := helper.namespaces_of(p_actor);
    v_ids       name_registry.owners[] := helper.lineages(p_namespaces, p_owners);
    v_places    text[] := ARRAY(
        SELECT unnest(v_homes) COLLATE "C" UNION SELECT namespace FROM unnest(v_ids) ORDER BY 1
    );
    v_changes   name_registry.change[] := '{}';
    v_namespace text COLLATE "C";
    v_unknown   bigint[];
    v_actors    text[];
    v_wait      integer;
    v_since     timestamptz;
    n           name_registry.namespaces;
    o           name_registry.owners;
BEGIN
    PERFORM helper.limit_waits(p_wait);
    FOREACH v_namespace IN ARRAY v_places LOOP
        SELECT * INTO n FROM name_registry.namespaces WHERE namespace = v_namespace;
        -- An import under way could bring a name back. A merged namespace can still be erased from.
        IF FOUND AND (helper.enter_one_of(v_namespace, n.key_scheme)).outcome = 'paused' THEN
            RETURN helper.answer('paused');
        END IF;
    END LOOP;
    PERFORM helper.lock_subjects(array_agg(namespace), array_agg(actor), array_agg(owner))
    FROM (
        SELECT unnest(v_homes) AS namespace, p_actor AS actor, NULL AS owner
        UNION ALL
        SELECT namespace, NULL, owner FROM unnest(v_ids)
    ) AS subjects;
    -- Numbering and retention write to old changes too, in another order.
    FOREACH v_namespace IN ARRAY v_places LOOP
        v_wait := helper.wait_left();
        v_since := clock_timestamp();
        PERFORM FROM name_registry.lock_outbox(v_namespace, v_wait);
        PERFORM helper.spend_wait(v_since);
    END LOOP;

    IF cardinality(helper.lineages(p_namespaces, p_owners)) > cardinality(v_ids) THEN
        RAISE serialization_failure USING MESSAGE = 'an owner moved while it was being erased';
    END IF;

    FOREACH o IN ARRAY v_ids LOOP
        IF helper.is_pending(o.namespace, o.owner) THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    FOREACH v_namespace IN ARRAY v_homes LOOP
        PERFORM FROM name_registry.claims WHERE namespace = v_namespace AND actor = p_actor AND kind = 'prepared';
        IF FOUND THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    v_unknown := helper.unknown_owners(p_namespaces, p_owners);
    IF v_unknown <> '{}' AND NOT p_skips_unknown THEN
        RETURN helper.answer('unknown_owner');
    END IF;

    v_actors := helper.actors_for(v_ids);
    PERFORM helper.blank_block_reasons(v_ids);
    FOREACH o IN ARRAY v_ids LOOP
        v_changes := v_changes || helper.blank_owner(o.namespace, o.owner, v_actors);
    END LOOP;
    FOREACH v_namespace IN ARRAY v_homes LOOP
        PERFORM helper.blank_account(v_namespace, p_actor);
    END LOOP;
    -- An account that is erased already is in no namespace, so nothing was locked or written.
    PERFORM helper.await_standby_at_commit('');
    RETURN helper.answer('applied', p_numbers => nullif(v_unknown, '{}'), p_changes => v_changes);
END $$;
