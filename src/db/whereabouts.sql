-- Whether a namespace is in this database. `worlds/` moves and wipes it.

CREATE FUNCTION helper.move_of(p_namespace text) RETURNS name_registry.moves LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
    m           name_registry.moves;
BEGIN
    SELECT * INTO m FROM name_registry.moves WHERE namespace = v_namespace;
    RETURN m;
END $$;

-- Why a move or a wipe forbids all writes to the namespace, even the writes that a pause allows.
CREATE FUNCTION helper.move_refusal(p_namespace text) RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    m name_registry.moves := helper.move_of(p_namespace);
BEGIN
    RETURN CASE
        WHEN m.stage IN ('left', 'clearing', 'gone') AND m.destination IS NOT NULL
            THEN helper.answer('moved', p_successor => m.new_namespace, p_database => m.destination)
        WHEN m.stage <> 'here' THEN helper.answer('moving')
    END;
END $$;

-- Why the namespace cannot even be read. A namespace that is leaving still has all its rows, so it can be read.
CREATE FUNCTION helper.absence_refusal(p_namespace text) RETURNS helper.verdict LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN (helper.move_of(p_namespace)).stage NOT IN ('here', 'leaving') THEN helper.move_refusal(p_namespace) END;
END $$;

-- `move_refusal` for a write that locks no gate. If there is no refusal, any move now has to wait for this transaction.
CREATE FUNCTION helper.refusal_or_hold_off_moves(p_namespace text) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_namespace;
BEGIN
    PERFORM FROM name_registry.namespaces WHERE namespace = v_namespace FOR KEY SHARE;
    RETURN helper.move_refusal(v_namespace);
END $$;
