-- Copies a batch of a source's requests, so that a request that is sent again to the target is a replay there too.
-- Returns the `ends_at` of the last request, where the next batch starts, or null when there are no more.
CREATE FUNCTION helper.carry_requests(j name_registry.imports, p_source text, p_after timestamptz, p_limit integer, p_deadline timestamptz)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := j.namespace;
    r           name_registry.requests;
    c           helper.change;
    v_owner     text;
    v_carried   name_registry.carried_change;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.requests WHERE namespace = p_source AND ends_at > p_after
        ORDER BY ends_at FETCH FIRST p_limit ROWS WITH TIES
    LOOP
        IF v_carried.namespace IS NULL THEN
            PERFORM helper.exclude_writers(v_namespace, p_deadline);
        END IF;
        c := helper.result_of(r);
        v_carried := ROW(
            coalesce(c.namespace, p_source), coalesce(c.owner, r.owner), c.version, c.kind::text, c.old_name, c.new_name, c.needs_name,
            c.actor, c.reason, (c.peer).namespace, (c.peer).owner, c.changed_at, NULL::bigint
        );
        -- The requests of prepared claims are not copied, because their worlds know those claims by the source's name.
        IF r.generation IS NOT NULL AND r.owner IS NOT NULL AND (r.carried).namespace IS NULL THEN
            PERFORM FROM name_registry.hold_records WHERE namespace = p_source AND id = r.generation;
            CONTINUE WHEN NOT FOUND;
        END IF;

        v_owner := helper.id_in_target(j, p_source, r.owner);
        IF r.owner IS NOT NULL AND v_owner IS NULL THEN
            -- The request's owner has moved elsewhere. An erasure would not look here, so only the request's key is
            -- copied.
            r.fingerprint := NULL;
            v_carried := NULL;
            v_carried.namespace := p_source;
        END IF;

        INSERT INTO name_registry.requests AS known (
            namespace, actor, request_id, part, fingerprint, owner, version, generation, moment, ends_at, carried
        ) VALUES (
            v_namespace, r.actor, r.request_id, r.part, r.fingerprint, v_owner, r.version, r.generation, r.moment, r.ends_at, v_carried
        )
        -- A job that is planned again can give an owner another id.
        ON CONFLICT (actor, namespace, request_id, part) DO UPDATE SET owner = excluded.owner
        WHERE known.fingerprint = excluded.fingerprint AND known.ends_at = excluded.ends_at AND known.owner <> excluded.owner;
    END LOOP;
    RETURN r.ends_at;
END $$;

-- Copies the next batch, and says whether there can be more. The sources are paused, so no request can appear behind
-- the job's cursor.
CREATE FUNCTION routine.import_requests(
    p_namespace text,
    p_job       text,
    p_limit     integer,
    p_deadline  timestamptz,
    OUT stop    helper.stop,
    OUT value   boolean
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_source   text := j.sources[j.sources_carried + 1];
    v_through  timestamptz;
BEGIN
    stop := helper.stage_stop(j.stage, '{planned, applying}');
    value := v_source IS NOT NULL;
    IF stop.snag IS NULL AND value THEN
        v_through := helper.carry_requests(j, v_source, coalesce(j.carried_through, '-infinity'), p_limit, p_deadline);
        UPDATE name_registry.imports
        SET carried_through = v_through, sources_carried = sources_carried + CASE WHEN v_through IS NULL THEN 1 ELSE 0 END
        WHERE namespace = p_namespace AND job = p_job;
    END IF;
END $$;
