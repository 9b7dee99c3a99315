-- Once a merge is done, records for a batch of a source's owners that they have left it. That is how
-- the source's followers learn of the merge. Returns the last name's key, or null after the last.
CREATE OR REPLACE FUNCTION name_registry.import_departures(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_after     text,
    p_limit     integer,
    p_wait      integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j      name_registry.imports;
    o      name_registry.owners;
    v_peer name_registry.owners;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF j.stage IS DISTINCT FROM 'done' OR p_source <> ALL (j.sources) THEN
        RETURN helper.wrong_stage(j);
    END IF;
    -- Only erasures still write there.
    PERFORM helper.exclude_writers(p_source);

    FOR o IN
        SELECT * FROM name_registry.owners WHERE namespace = p_source AND state = 'current' AND name_key > p_after
        ORDER BY name_key LIMIT p_limit
    LOOP
        v_peer.owner := helper.merged_as(p_namespace, p_source, o.owner);
        v_peer.namespace := CASE WHEN v_peer.owner IS NOT NULL THEN p_namespace END;
        PERFORM helper.write_change(o, 'moved_out', NULL, NULL, p_peer => v_peer, p_state => 'moved');
    END LOOP;
    RETURN helper.answer('applied', p_texts => ARRAY[o.name_key]);
END $$;
