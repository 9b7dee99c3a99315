-- The `actor` of a hold's copy. Holds of two worlds' owners on one name must not become one row.
CREATE OR REPLACE FUNCTION helper.actor_of_copy(p_source text, p_actor text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN helper.is_account(p_actor) THEN p_actor ELSE helper.nobody(p_source || ' ' || p_actor) END
$$;

-- A source's holds, given by their keys there and their keys here. They are copied before the
-- first owner, so that nobody in the live target takes a held name meanwhile, and linked to their
-- owners after the last. Where the target has the same hold already, the later end stands.
CREATE OR REPLACE FUNCTION name_registry.import_holds(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_old_keys  text[],
    p_kinds     text[],
    p_actors    text[],
    p_name_keys text[],
    p_look_keys text[],
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j       name_registry.imports;
    v       record;
    v_kind  name_registry.claim_kind;
    v_actor text;
    v_owner text;
    c       name_registry.claims;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF (j.stage IN ('planned', 'applying')) IS NOT TRUE THEN
        RETURN helper.wrong_stage(j);
    END IF;
    PERFORM helper.exclude_writers(p_namespace);

    FOR v IN
        SELECT * FROM unnest(p_old_keys, p_kinds, p_actors, p_name_keys, p_look_keys)
            AS t (old_key, kind, actor, name_key, look_key)
    LOOP
        v_kind := v.kind;
        SELECT * INTO c FROM name_registry.claims
        WHERE namespace = p_source AND name_key = v.old_key AND kind = v_kind AND actor = v.actor;
        CONTINUE WHEN NOT FOUND;

        v_actor := CASE
            WHEN c.kind = 'blocked' AND c.owner IS NULL THEN helper.block_slot(p_namespace, v.name_key, v.look_key)
            ELSE helper.actor_of_copy(p_source, c.actor)
        END;
        -- Without its owner, a bar would be a block.
        v_owner := CASE WHEN helper.is_bar(c.kind, c.owner) THEN helper.id_in_target(j, p_source, c.owner) END;
        CONTINUE WHEN helper.is_bar(c.kind, c.owner) AND v_owner IS NULL;

        -- A player's quota of holds starts afresh in the target.
        c.placed_by := CASE WHEN c.kind = 'blocked' THEN c.placed_by END;

        IF j.stage = 'planned' THEN
            INSERT INTO name_registry.claims AS held (
                namespace, kind, name, name_key, look_key, actor, owner,
                ends_at, end_is_secret, placed_by, reason, world, copied_by
            ) VALUES (
                p_namespace, c.kind, c.name, v.name_key, v.look_key, v_actor, v_owner,
                c.ends_at, c.end_is_secret, c.placed_by, c.reason, c.world, p_job
            )
            ON CONFLICT (namespace, name_key, kind, actor) WHERE name_key IS NOT NULL DO UPDATE
            SET ends_at = excluded.ends_at, end_is_secret = excluded.end_is_secret
            WHERE held.ends_at < coalesce(excluded.ends_at, 'infinity');
            IF helper.label(c.kind, c.owner, c.world) = 'sold' AND c.ends_at > clock_timestamp() THEN
                -- It may have met a plain promise to its buyer, and must still outrank other holds.
                UPDATE name_registry.claims SET world = c.world
                WHERE namespace = p_namespace AND name_key = v.name_key AND kind = v_kind AND actor = v_actor;
            END IF;
        ELSIF c.owner IS NOT NULL THEN
            v_owner := coalesce(v_owner, helper.merged_as(p_namespace, p_source, c.owner));
            UPDATE name_registry.claims SET owner = v_owner
            WHERE namespace = p_namespace AND name_key = v.name_key AND kind = v_kind AND actor = v_actor
              AND copied_by = p_job;
        END IF;
    END LOOP;
    RETURN helper.answer('applied');
END $$;
