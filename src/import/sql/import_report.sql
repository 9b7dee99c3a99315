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
    stage                name_registry.import_stage,
    total                bigint,
    done                 bigint,
    losers               bigint,
    skipped              bigint,
    look_alikes          bigint,
    policy_breaches      bigint,
    id_clashes           bigint,
    changed_since_plan   bigint,
    ended_holds          bigint,
    lacking_placeholders bigint
);

CREATE FUNCTION routine.import_summary(p_namespace text, p_job text, p_stems helper.stem[], p_deadline timestamptz)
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

    SELECT count(*) FILTER (WHERE fate = 'end'), v.changed_since_plan + count(*) FILTER (WHERE is_late)
    INTO v.ended_holds, v.changed_since_plan
    FROM name_registry.import_holds WHERE namespace = p_namespace AND job = p_job AND position > 0 AND (conflict IS NOT NULL OR has_twin);
    v.lacking_placeholders := helper.lacking_placeholders(p_namespace, p_job, p_stems);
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
    -- Whether it is in a contest, and what else has a right to its name: an owner, or a hold or a block.
    is_rival      boolean,
    meets_owner   boolean,
    meets_hold    boolean,
    has_twin      boolean,
    is_late       boolean,
    fate          text,
    new_name      text,
    hold          helper.right
);

-- Looks at the rivals for a name, apart from the rival at this position. Says whether they include owners, holds, and
-- holds that came after the plan.
CREATE FUNCTION helper.rivals_for(
    p_namespace   text,
    p_job         text,
    p_name_key    text,
    p_position    bigint,
    OUT has_owner boolean,
    OUT has_hold  boolean,
    OUT is_late   boolean
) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.import_rows
    WHERE namespace = p_namespace AND job = p_job AND name_key = p_name_key AND name_conflict = 'collision'
      AND position <> p_position LIMIT 1;
    has_owner := FOUND;
    SELECT count(*) > 0, bool_or(h.is_late) IS TRUE INTO has_hold, is_late FROM name_registry.import_holds AS h
    WHERE namespace = p_namespace AND job = p_job AND name_key = p_name_key AND conflict = 'collision' AND (position <> p_position) IS TRUE;
END $$;

CREATE FUNCTION helper.reported_row(r name_registry.import_rows) RETURNS helper.reported LANGUAGE plpgsql AS $$
DECLARE
    v_is_rival boolean := r.name_conflict IS NOT DISTINCT FROM 'collision';
    v          record := helper.rivals_for(r.namespace, r.job, CASE WHEN r.name_conflict IS NOT NULL THEN r.name_key END, r.position);
BEGIN
    RETURN ROW(
        r.position, r.origin, r.owner, r.name, r.name_key, r.look_key, helper.as_peer(r.peer_namespace, r.peer_owner),
        r.fault, r.fault_message, r.id_conflict,
        v_is_rival, v_is_rival AND (v.has_owner OR NOT v.has_hold), v.has_hold OR r.name_conflict IS NOT DISTINCT FROM 'held',
        r.has_twin, r.is_late OR v.is_late, r.fate, CASE WHEN r.fate = 'replace' THEN coalesce(r.given_name, r.new_name) END, NULL
    )::helper.reported;
END $$;

CREATE FUNCTION helper.reported_hold(h name_registry.import_holds) RETURNS helper.reported LANGUAGE plpgsql AS $$
DECLARE
    v_is_rival boolean := h.conflict IS NOT DISTINCT FROM 'collision';
    v_hold     helper.right := helper.name_as_right(h.source, h.kind, h.source_owner, helper.as_wanted(h.name, h.source_key, NULL));
BEGIN
    v_hold.actor := h.account;
    v_hold.ends_at := h.ends_at;
    RETURN ROW(
        h.position, CASE WHEN h.source = h.namespace THEN 'incumbent' ELSE 'hold' END, h.owner, h.name, h.name_key, h.look_key, NULL,
        NULL, NULL, NULL, v_is_rival AND NOT helper.is_left(h.kind), v_is_rival,
        h.conflict IS NOT DISTINCT FROM 'closed' AND NOT h.has_twin,
        h.has_twin, h.is_late, h.fate::text, NULL, v_hold
    )::helper.reported;
END $$;

CREATE FUNCTION helper.report_page(p_namespace text, p_job text, p_after bigint, p_limit integer)
RETURNS SETOF helper.reported LANGUAGE plpgsql AS $$
DECLARE
    r name_registry.import_rows;
    h name_registry.import_holds;
BEGIN
    FOR r IN
        SELECT * FROM name_registry.import_rows WHERE namespace = p_namespace AND job = p_job AND is_reported AND position > p_after
        ORDER BY position LIMIT p_limit
    LOOP
        RETURN NEXT helper.reported_row(r);
    END LOOP;
    FOR h IN
        SELECT * FROM name_registry.import_holds
        WHERE namespace = p_namespace AND job = p_job AND position > p_after AND (conflict IS NOT NULL OR has_twin)
        ORDER BY position LIMIT p_limit
    LOOP
        RETURN NEXT helper.reported_hold(h);
    END LOOP;
END $$;

CREATE FUNCTION routine.import_report(p_namespace text, p_job text, p_after bigint, p_limit integer, p_deadline timestamptz)
RETURNS SETOF helper.reported LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    RETURN QUERY SELECT * FROM helper.report_page(p_namespace, p_job, p_after, p_limit) ORDER BY position LIMIT p_limit;
END $$;

-- The job's row stays, without its label, because only the first import into a namespace pauses that namespace.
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
        DELETE FROM name_registry.import_holds WHERE namespace = p_namespace AND job = p_job AND name_key > '';
        PERFORM helper.delete_orphan_rows(p_namespace);
    END IF;
    RETURN helper.stage_stop(j.stage, '{done}');
END $$;
