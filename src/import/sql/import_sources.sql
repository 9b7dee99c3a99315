-- Reading a merge's source, a page at a time.

CREATE TYPE helper.source_owner AS (
    owner text, version bigint, state name_registry.owner_state, name text, needs_name boolean, renamed_at timestamptz
);

CREATE FUNCTION routine.source_owners(p_namespace text, p_after text, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.source_owner LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY
    SELECT owner, version, state, name, needs_name, renamed_at FROM name_registry.owners
    WHERE namespace = p_namespace AND owner > p_after ORDER BY owner LIMIT p_limit;
END $$;

CREATE TYPE helper.mapped_id AS (old text, new text);

-- The ids that the host's mapping gave the owners of a source, for the owners that are still in the plan.
CREATE FUNCTION routine.import_mapped_ids(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_after     text,
    p_limit     integer,
    p_deadline  timestamptz
) RETURNS SETOF helper.mapped_id LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY
    SELECT peer_owner, mapped_as FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner > p_after AND mapped_as IS NOT NULL
    ORDER BY peer_owner LIMIT p_limit;
END $$;

CREATE TYPE helper.source_claim AS (id uuid, name text, name_key text);

-- Reservations are left out, because their tokens work only in the source. A page ends with all the claims on its last
-- key.
CREATE FUNCTION routine.source_claims(p_namespace text, p_after text, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.source_claim LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY
    SELECT id, name, name_key FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key > p_after AND (kind <> 'reserved') IS TRUE
    ORDER BY name_key FETCH FIRST p_limit ROWS WITH TIES;
END $$;

-- Takes a page of a paused source's owners. Returns those that are not staged as they are now, and
-- deletes the rows of those that have left.
CREATE FUNCTION routine.import_unstaged(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_owners    text[],
    p_versions  bigint[],
    p_deadline  timestamptz
) RETURNS TABLE (stop helper.stop, value text) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_version  bigint;
    v_staged   bigint;
BEGIN
    stop := helper.stage_stop(j.stage, '{planned}');
    IF stop.snag IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;

    FOR value, v_version IN SELECT * FROM unnest(p_owners, p_versions) LOOP
        SELECT max(version) INTO v_staged FROM name_registry.import_rows
        WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = value;
        CONTINUE WHEN v_staged = v_version;

        RETURN NEXT;
        IF v_staged IS NOT NULL AND (helper.owner_row(p_source, value)).name IS NULL THEN
            DELETE FROM name_registry.import_rows
            WHERE namespace = p_namespace AND job = p_job AND peer_namespace = p_source AND peer_owner = value;
        END IF;
    END LOOP;
END $$;
