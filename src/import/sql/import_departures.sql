-- Once a merge is done, records for a batch of the sources' owners that they have left. That is how
-- a source's followers learn of the merge. Returns the source and the key to go on from, if any.
CREATE OR REPLACE FUNCTION name_registry.import_departures(
    p_namespace text,
    p_job       text,
    p_source    text,
    p_after     text,
    p_limit     integer,
    p_wait      integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    j        name_registry.imports;
    v_source text;
    v_after  text;
    o        name_registry.owners;
    v_peer   name_registry.owners;
BEGIN
    j := helper.lock_job(p_namespace, p_job, p_wait);
    IF j.stage IS DISTINCT FROM 'done' THEN
        RETURN helper.wrong_stage(j);
    END IF;

    FOREACH v_source IN ARRAY j.sources[coalesce(array_position(j.sources, p_source), 1):] LOOP
        -- Only erasures still write there.
        PERFORM helper.exclude_writers(v_source);
        v_after := CASE WHEN v_source = p_source THEN p_after ELSE '' END;
        FOR o IN
            SELECT * FROM name_registry.owners WHERE namespace = v_source AND state = 'current' AND name_key > v_after
            ORDER BY name_key LIMIT p_limit
        LOOP
            v_peer.owner := helper.merged_as(p_namespace, v_source, o.owner);
            v_peer.namespace := CASE WHEN v_peer.owner IS NOT NULL THEN p_namespace END;
            PERFORM helper.write_change(o, 'moved_out', NULL, NULL, p_peer => v_peer, p_state => 'moved');
        END LOOP;
        IF FOUND THEN
            RETURN helper.answer('applied', p_texts => ARRAY[v_source, o.name_key]);
        END IF;
    END LOOP;
    RETURN helper.answer('applied');
END $$;
