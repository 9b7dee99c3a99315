-- Copies a batch of a source's requests, so that one sent again to the target is a replay there too.
-- Returns the end of the last one's lifetime, to go on from, or null when there are no more.
--
-- Prepared claims stay behind: their worlds know them by the source's name.
CREATE OR REPLACE FUNCTION name_registry.import_requests(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_after     timestamptz,
    p_limit     integer,
    p_wait      integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j       name_registry.imports;
    r       name_registry.requests;
    v_after timestamptz := coalesce(p_after, '-infinity');
    v_owner text;
    v_first name_registry.change;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF (j.stage IN ('planned', 'applying')) IS NOT TRUE THEN
        RETURN helper.wrong_stage(j);
    END IF;

    FOR r IN
        SELECT * FROM name_registry.requests WHERE namespace = p_source AND ends_at > v_after
        ORDER BY ends_at FETCH FIRST p_limit ROWS WITH TIES
    LOOP
        IF v_first.namespace IS NULL THEN
            PERFORM helper.exclude_writers(p_namespace);
        END IF;
        v_first := helper.result_of(r);
        v_first.namespace := coalesce(v_first.namespace, p_source);
        v_first.owner := coalesce(v_first.owner, r.owner);
        CONTINUE WHEN r.generation IS NOT NULL;

        v_owner := helper.id_in_target(j, p_source, r.owner);
        IF r.version IS NOT NULL AND v_owner IS NULL THEN
            -- Its owner had moved on. An erasure would not look here, so only the key comes along.
            r.fingerprint := NULL;
            v_first := NULL;
            v_first.namespace := p_source;
        END IF;

        INSERT INTO name_registry.requests AS known (
            namespace, actor, request_id, part, fingerprint, owner, version, moment, ends_at, carried
        ) VALUES (
            p_namespace, r.actor, r.request_id, r.part, r.fingerprint, v_owner, r.version, r.moment, r.ends_at, v_first
        )
        -- A job that is planned again can give an owner another id.
        ON CONFLICT (actor, namespace, request_id, part) DO UPDATE SET owner = excluded.owner
        WHERE known.fingerprint = excluded.fingerprint AND known.ends_at = excluded.ends_at
          AND known.owner <> excluded.owner;
    END LOOP;
    RETURN helper.answer('applied', r.ends_at);
END $$;
