-- A source's holds are copied before the first owner, so that nobody in the live target takes a held name
-- meanwhile, and linked to their owners after the last. A copy keeps its id.

CREATE FUNCTION helper.carry_claim(j name_registry.imports, p_source text, p_id uuid, p_name_key text, p_look_key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    v_owner     text;
    v_is_due    boolean;
    c           name_registry.claims;
BEGIN
    SELECT * INTO c FROM name_registry.claims WHERE namespace = p_source AND id = p_id AND kind <> 'reserved';
    IF NOT FOUND THEN
        RETURN;
    END IF;

    -- A bar is needed as soon as its owner has come. A lost name is needed only while that has a placeholder.
    v_owner := CASE
        WHEN c.kind = 'barred' THEN helper.id_in_target(j, p_source, c.owner)
        WHEN j.stage = 'applying' THEN helper.merged_as(v_namespace, p_source, c.owner)
    END;
    v_is_due := CASE
        WHEN c.kind = 'lost' THEN (helper.owner_row(v_namespace, v_owner)).needs_name
        WHEN c.kind = 'barred' AND v_owner IS NULL THEN false
        ELSE j.stage = 'planned'
    END;

    IF v_is_due THEN
        c.look_key := CASE WHEN c.kind <> 'lost' THEN p_look_key END;
        c.since := CASE WHEN c.kind <> 'lost' THEN c.since END;
        -- A player's quota of holds starts afresh in the target.
        INSERT INTO name_registry.claims (
            namespace, id, kind, name, name_key, look_key, actor, owner, is_for_actor_alone,
            since, ends_at, end_is_secret, placed_by, reason, copied_by
        ) VALUES (
            v_namespace, c.id, c.kind, c.name, p_name_key, c.look_key, c.actor, v_owner, c.is_for_actor_alone,
            c.since, c.ends_at, c.end_is_secret, c.placed_by, c.reason, j.job
        )
        ON CONFLICT DO NOTHING;
    ELSIF v_owner IS NOT NULL THEN
        UPDATE name_registry.claims SET owner = v_owner
        WHERE namespace = v_namespace AND id = p_id AND kind <> 'reserved' AND copied_by = j.job;
    END IF;
END $$;

-- Takes a page of a source's claims, with their keys in the target.
CREATE FUNCTION routine.import_holds(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_ids       uuid[],
    p_name_keys text[],
    p_look_keys text[],
    p_deadline  timestamptz
) RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
BEGIN
    IF j.stage IN ('planned', 'applying') THEN
        PERFORM helper.exclude_writers(p_namespace, p_deadline);
        PERFORM helper.carry_claim(j, p_source, id, name_key, look_key)
        FROM unnest(p_ids, p_name_keys, p_look_keys) AS page (id, name_key, look_key);
    END IF;
    RETURN helper.stage_stop(j.stage, '{planned, applying}');
END $$;
