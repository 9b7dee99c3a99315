-- Once a merge is done, records for a batch of the sources' owners that they have left. That is how
-- a source's followers learn of the merge. Returns where to go on, if there is more.
CREATE FUNCTION routine.import_departures(
    p_namespace text,
    p_job       text,
    p_from      helper.source_cursor,
    p_limit     integer,
    p_deadline  timestamptz,
    OUT stop    helper.stop,
    OUT value   helper.source_cursor
) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    j          record := helper.lock_job(p_namespace, p_job, p_deadline);
    v_source   text;
    v_after    text;
    v_owner    text;
    v_peer     helper.owner;
BEGIN
    stop := helper.stage_stop(j.stage, '{done}');
    IF stop.snag IS NOT NULL THEN
        RETURN;
    END IF;

    FOREACH v_source IN ARRAY j.sources[coalesce(array_position(j.sources, p_from.source), 1):] LOOP
        -- Only erasures still write to a merged source.
        PERFORM helper.exclude_writers(v_source, p_deadline);
        stop := helper.refused(helper.move_refusal(v_source));
        EXIT WHEN stop.snag IS NOT NULL;
        v_after := CASE WHEN v_source = p_from.source THEN p_from.after ELSE '' END;
        FOR v_owner, v_after IN
            SELECT owner, name_key FROM name_registry.owners WHERE namespace = v_source AND state = 'current' AND name_key > v_after
            ORDER BY name_key LIMIT p_limit
        LOOP
            v_peer.owner := helper.merged_as(p_namespace, v_source, v_owner);
            v_peer.namespace := CASE WHEN v_peer.owner IS NOT NULL THEN p_namespace END;
            PERFORM helper.write_change(helper.owner_row(v_source, v_owner), 'moved_out', NULL, NULL, p_peer => v_peer, p_state => 'moved');
        END LOOP;
        IF FOUND THEN
            value := ROW(v_source, v_after);
            RETURN;
        END IF;
    END LOOP;
END $$;
