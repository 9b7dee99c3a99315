-- A source's claims are copied before its first owner. So nobody in the live target can take a held name during the
-- merge, and each owner has its rights when it arrives. A copy keeps the claim's id. After the last owner, the copies
-- are linked to their owners again, because the host can have given an owner another id.

CREATE FUNCTION helper.carry_claim(j name_registry.imports, p_source text, p_id uuid, p_name_key text, p_look_key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    c           name_registry.claims := helper.claim_row(p_source, p_id);
    v_owner     text;
    v_is_due    boolean;
BEGIN
    PERFORM FROM name_registry.import_holds WHERE namespace = v_namespace AND job = j.job AND id = p_id AND fate = 'end';
    IF FOUND OR c.id IS NULL THEN
        RETURN;
    END IF;

    v_owner := helper.holder_in_target(j, p_source, p_id);
    v_is_due := CASE
        WHEN v_owner IS NULL AND (c.kind = 'barred' OR helper.goes_with_placeholder(c.kind)) THEN false
        WHEN j.stage = 'planned' THEN true
        -- A merge that 0.2.0 began has copied no lost name.
        ELSE c.kind = 'lost' AND (helper.owner_row(v_namespace, v_owner)).needs_name
    END;

    IF v_is_due THEN
        c.look_key := CASE WHEN c.look_key IS NOT NULL THEN p_look_key END;
        c.since := CASE WHEN c.kind <> 'lost' THEN c.since END;
        c.lost_in := CASE WHEN c.kind = 'lost' THEN greatest(c.lost_in, 'merged_world') END;
        -- A player's quota of holds starts afresh in the target.
        INSERT INTO name_registry.claims (
            namespace, id, kind, name, name_key, look_key, actor, owner, is_for_actor_alone,
            since, ends_at, end_is_secret, placed_by, reason, spares_bearers, lost_in, copied_by
        ) VALUES (
            v_namespace, c.id, c.kind, c.name, p_name_key, c.look_key, c.actor, v_owner, c.is_for_actor_alone,
            c.since, c.ends_at, c.end_is_secret, c.placed_by, c.reason, c.spares_bearers, c.lost_in, j.job
        )
        ON CONFLICT DO NOTHING;
    END IF;
    IF v_owner IS NOT NULL THEN
        UPDATE name_registry.claims SET owner = v_owner
        WHERE namespace = v_namespace AND id = p_id AND kind <> 'reserved' AND copied_by = j.job AND owner IS DISTINCT FROM v_owner;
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
    v_stop     helper.stop := coalesce(helper.stage_stop(j.stage, '{planned, applying}'), helper.id_clashes(j));
BEGIN
    IF v_stop.snag IS NULL THEN
        PERFORM helper.exclude_writers(p_namespace, p_deadline);
        PERFORM helper.carry_claim(j, p_source, id, name_key, look_key)
        FROM unnest(p_ids, p_name_keys, p_look_keys) AS page (id, name_key, look_key);
    END IF;
    RETURN v_stop;
END $$;
