-- The hold that waits for a released owner passes to the name that it will come back with.
CREATE FUNCTION helper.move_release_hold(p_namespace text, p_owner text, p_wanted helper.wanted)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF p_wanted.form = 'placeholder' THEN
        DELETE FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_owner AND kind = 'vacated';
    ELSE
        UPDATE name_registry.claims
        SET name = p_wanted.name, name_key = p_wanted.name_key, look_key = p_wanted.look_key, copied_by = NULL
        WHERE namespace = p_namespace AND owner = p_owner AND kind = 'vacated';
    END IF;
END $$;

CREATE FUNCTION routine.force_rename(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_wanted     helper.wanted,
    p_reason     text,
    p_block_old  boolean,
    p_has_tags   boolean,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_rights   helper.right[];
    v_change   helper.change;
    v_old      helper.wanted;
    o          helper.owner;
BEGIN
    IF v_verdict.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner), p_deadline);
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_old := helper.name_of(o);
    -- Others can take a released owner's old name, or a name part, so closing the old name needs its keys too.
    PERFORM helper.lock(p_namespace, p_key_scheme, helper.in_lock_order(helper.locks_for(p_wanted) || helper.locks_for(v_old)), p_deadline);
    p_wanted := helper.with_drawn_tag(p_namespace, p_subject, helper.with_placeholder(p_namespace, p_wanted));
    v_rights := helper.rights_on(p_namespace, p_wanted);
    -- Staff can also change the name that a released owner would come back with.
    v_verdict := helper.naming_refusal(
        p_subject, o, p_wanted, v_rights, NULL, CASE WHEN o.state = 'released' THEN o.state ELSE 'current' END
    );
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_change := helper.write_change(o, 'forced', p_wanted, p_subject.actor, p_reason, p_state => o.state);
    PERFORM helper.use_up(v_rights, p_subject.actor);
    IF o.state = 'released' THEN
        PERFORM helper.move_release_hold(p_namespace, o.owner, p_wanted);
    END IF;

    IF p_has_tags THEN
        v_old := helper.part_of(v_old);
        p_wanted := helper.part_of(p_wanted);
    END IF;

    -- The old name is barred, unless staff have given it back or have only respelt it. A new bar replaces its like.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = o.owner AND (kind = 'barred' AND (
        name_key = p_wanted.name_key OR look_key = p_wanted.look_key OR (name_key = v_old.name_key AND look_key = v_old.look_key)
    )) IS TRUE;
    IF NOT o.needs_name AND NOT helper.collides_with_any(v_old, ARRAY[p_wanted]) THEN
        PERFORM helper.place_hold(p_namespace, p_subject.actor, 'barred', v_old, ROW(NULL, o.owner), NULL, p_reason);
    END IF;

    -- As in `block`, a name that another owner has is left alone.
    IF p_block_old AND NOT o.needs_name AND coalesce(helper.bearer(p_namespace, v_old.name_key), o.owner) = o.owner THEN
        PERFORM helper.place_block(p_namespace, p_subject.actor, v_old, NULL, p_reason, p_left_by => o.owner);
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, v_change);
END $$;
