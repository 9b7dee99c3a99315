-- The steps of a move in its source.

CREATE TYPE helper.member AS (namespace text, stage name_registry.move_stage, attempt helper.attempt, other_copy_id uuid);

-- Why a namespace cannot begin or go on with a move to this place.
CREATE FUNCTION helper.leaving_hitch(p_namespace text, p_key_scheme text, p_destination text, p_new_namespace text)
RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    m         name_registry.moves := helper.move_of(p_namespace);
    v_refusal helper.verdict := helper.state_refusal(p_namespace, p_key_scheme);
BEGIN
    PERFORM FROM name_registry.namespaces WHERE namespace = p_namespace;
    RETURN CASE
        WHEN NOT FOUND THEN helper.problem_with('unknown_namespace', p_namespace)
        WHEN m.stage <> 'arriving' AND (m.destination, m.new_namespace) = (p_destination, p_new_namespace) THEN NULL
        WHEN m.stage = 'leaving' THEN helper.problem_with('other_move', m.new_namespace, p_database => m.destination)
        WHEN m.stage <> 'here' THEN helper.as_hitch(helper.move_refusal(p_namespace))
        WHEN v_refusal.outcome <> 'paused' THEN helper.as_hitch(v_refusal)
    END;
END $$;

-- The group and how far its move has come. The stage is null if it has never moved.
CREATE FUNCTION routine.move_members(
    p_namespace     text,
    p_key_scheme    text,
    p_destination   text,
    p_new_namespace text,
    p_revision      integer,
    p_deadline      timestamptz
) RETURNS TABLE (hitch helper.hitch, value helper.member) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    m          record := helper.move_of(p_namespace);
BEGIN
    hitch := coalesce(helper.release_hitch(p_revision), helper.leaving_hitch(p_namespace, p_key_scheme, p_destination, p_new_namespace));
    PERFORM helper.await_standby_at_commit(p_namespace);
    RETURN QUERY
    SELECT hitch, ROW(member, m.stage, ROW(m.copy_id, m.attempt), m.other_copy_id)::helper.member
    FROM unnest(helper.group_of(p_namespace)) AS member;
END $$;

-- Stops every write to the group, unless that was done before.
CREATE FUNCTION routine.move_pause(p_namespace text, p_key_scheme text, p_destination text, p_new_namespace text, p_deadline timestamptz)
RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_group    text[] := helper.lock_group(p_namespace, p_deadline);
    m          record := helper.move_of(p_namespace);
    v_hitch    helper.hitch :=
        coalesce(helper.leaving_hitch(p_namespace, p_key_scheme, p_destination, p_new_namespace), helper.unfinished_hitch(v_group));
BEGIN
    IF v_hitch.problem IS NOT NULL OR m.stage <> 'here' THEN
        RETURN v_hitch;
    END IF;

    m.copy_id := coalesce(m.copy_id, gen_random_uuid());
    m.attempt := coalesce(m.attempt, 0) + 1;
    m.destination := p_destination;
    FOREACH m.namespace IN ARRAY v_group LOOP
        m.new_namespace := CASE WHEN m.namespace = p_namespace THEN p_new_namespace ELSE m.namespace END;
        PERFORM helper.enter_stage(m, 'leaving', p_deadline);
    END LOOP;
    RETURN NULL;
END $$;

CREATE FUNCTION routine.move_size(p_namespace text, p_deadline timestamptz, OUT hitch helper.hitch, OUT value bigint) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    value := helper.count_rows(helper.group_of(p_namespace), enum_range(NULL::helper.share));
END $$;

-- This is the moment at which the move is decided. From now on, only the copy `p_other_copy_id` can be opened.
CREATE FUNCTION routine.move_give_up(p_namespace text, p_attempt helper.attempt, p_other_copy_id uuid, p_deadline timestamptz)
RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    is_limited  boolean := helper.limit_waits(p_deadline);
    v_group     text[] := helper.lock_group(p_namespace, p_deadline);
    m           record := helper.move_of(p_namespace);
    v_namespace text;
BEGIN
    IF (m.stage <> 'here' AND m.copy_id = p_attempt.copy_id AND m.attempt = p_attempt.number) IS NOT TRUE THEN
        RETURN helper.problem_with('not_moving');
    END IF;
    FOREACH v_namespace IN ARRAY v_group LOOP
        m := helper.move_of(v_namespace);
        CONTINUE WHEN m.stage <> 'leaving';
        m.other_copy_id := p_other_copy_id;
        PERFORM helper.enter_stage(m, 'left', p_deadline);
    END LOOP;
    RETURN NULL;
END $$;

-- The target's copy is open, so the source's copy can be cleared.
CREATE FUNCTION routine.move_let_go(p_namespace text, p_other_copy_id uuid, p_deadline timestamptz)
RETURNS helper.hitch LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_group    text[] := helper.lock_group(p_namespace, p_deadline);
    m          record := helper.move_of(p_namespace);
BEGIN
    PERFORM helper.enter_stage_together(v_group, 'clearing', p_deadline) WHERE m.stage = 'left' AND m.other_copy_id = p_other_copy_id;
    RETURN NULL;
END $$;

-- Opens the source again. Returns the last attempt, if there has been one. No target can open that attempt now.
CREATE FUNCTION routine.move_reopen(p_namespace text, p_deadline timestamptz, OUT hitch helper.hitch, OUT value helper.attempt)
LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_group    text[] := helper.lock_group(p_namespace, p_deadline);
    m          record := helper.move_of(p_namespace);
BEGIN
    hitch := CASE WHEN m.stage NOT IN ('here', 'leaving') THEN helper.problem_with('too_late') END;
    PERFORM helper.settle_here(v_group, p_deadline) WHERE m.stage = 'leaving';
    value := ROW(m.copy_id, m.attempt);
END $$;
