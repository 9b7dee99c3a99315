-- Reading a job and its report, and deleting them.

-- The id of the job's present plan.
CREATE FUNCTION routine.import_job(p_namespace text, p_label text, p_deadline timestamptz) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_job      text;
BEGIN
    SELECT job INTO v_job FROM name_registry.imports WHERE namespace = p_namespace AND label = p_label;
    RETURN v_job;
END $$;

CREATE TYPE helper.summary AS (
    stage              name_registry.import_stage,
    total              bigint,
    done               bigint,
    losers             bigint,
    skipped            bigint,
    look_alikes        bigint,
    policy_breaches    bigint,
    id_clashes         bigint,
    changed_since_plan bigint
);

CREATE FUNCTION routine.import_summary(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.summary LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          helper.summary;
BEGIN
    SELECT stage, total, done INTO v.stage, v.total, v.done FROM name_registry.imports WHERE namespace = p_namespace AND job = p_job;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    SELECT count(*) FILTER (WHERE fate = 'replace'), count(*) FILTER (WHERE fate = 'skip'), count(*) FILTER (WHERE has_twin),
           count(*) FILTER (WHERE fault IS NOT NULL AND name_key IS NOT NULL), count(*) FILTER (WHERE id_conflict = 'clash'),
           count(*) FILTER (WHERE is_late)
    INTO v.losers, v.skipped, v.look_alikes, v.policy_breaches, v.id_clashes, v.changed_since_plan
    FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND is_reported;
    RETURN v;
END $$;

CREATE TYPE helper.reported AS (
    position      bigint,
    origin        text,
    owner         text,
    name          text,
    name_key      text,
    look_key      text,
    peer          helper.peer,
    fault         text,
    fault_message text,
    id_conflict   text,
    name_conflict text,
    has_twin      boolean,
    is_late       boolean,
    fate          text,
    new_name      text
);

CREATE FUNCTION routine.import_report(p_namespace text, p_job text, p_after bigint, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.reported LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    r          record;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND is_reported AND position > p_after
        ORDER BY position LIMIT p_limit
    LOOP
        RETURN NEXT ROW(
            r.position, r.origin, r.owner, r.name, r.name_key, r.look_key, helper.as_peer(r.peer_namespace, r.peer_owner),
            r.fault, r.fault_message, r.id_conflict, r.name_conflict, r.has_twin, r.is_late, r.fate,
            CASE WHEN r.fate = 'replace' THEN coalesce(r.given_name, r.new_name) END
        )::helper.reported;
    END LOOP;
END $$;

-- The job stays, without its label, because only a namespace's first import pauses it.
CREATE FUNCTION routine.import_delete(p_namespace text, p_job text, p_deadline timestamptz)
RETURNS helper.stop LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
BEGIN
    IF j.stage = 'done' THEN
        DELETE FROM name_registry.imports WHERE namespace = p_namespace AND label IS NULL;
        UPDATE name_registry.imports SET label = NULL, sources = '{}' WHERE namespace = p_namespace AND job = p_job;
        DELETE FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job;
        PERFORM helper.delete_orphan_rows(p_namespace);
    END IF;
    RETURN helper.stage_stop(j.stage, '{done}');
END $$;
