-- The hold that waits for a released owner passes to the name that it will come back with.
CREATE FUNCTION helper.move_release_hold(o helper.owner, p_wanted helper.wanted) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
BEGIN
    IF p_wanted.form = 'placeholder' THEN
        DELETE FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = o.owner AND (kind = 'vacated' AND name_key = o.name_key) IS TRUE;
    ELSE
        UPDATE name_registry.claims
        SET name = p_wanted.name, name_key = p_wanted.name_key, look_key = p_wanted.look_key, copied_by = NULL
        WHERE namespace = v_namespace AND owner = o.owner AND (kind = 'vacated' AND name_key = o.name_key) IS TRUE;
    END IF;
END $$;

-- What a sanction bars or blocks. It is the name part, so that the owner cannot avoid the sanction with another tag. If
-- the owner keeps that name part, it is the whole old name.
CREATE FUNCTION helper.sanctioned(p_old helper.wanted, p_new helper.wanted) RETURNS helper.wanted LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN helper.collides_with_any(helper.part_of(p_old), ARRAY[helper.part_of(p_new)]) THEN p_old ELSE helper.part_of(p_old) END
$$;

CREATE FUNCTION routine.force_rename(
    p_namespace       text,
    p_key_scheme      text,
    p_subject         helper.subject,
    p_request         helper.request,
    p_wanted          helper.wanted,
    p_reason          text,
    p_is_sanction     boolean,
    p_blocks_old_name boolean,
    p_clears_cooldown boolean,
    p_has_tags        boolean,
    p_deadline        timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_rights   helper.right[];
    v_change   helper.change;
    v_old      helper.wanted;
    v_part     helper.wanted;
    o          helper.owner;
BEGIN
    IF v_verdict.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(
        p_namespace, p_key_scheme, p_request, helper.subject_locks(p_subject.actor, p_subject.owner), p_deadline
    );
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    o := helper.owner_row(p_namespace, p_subject.owner);
    v_old := helper.name_of(o);
    -- Others can take a released owner's old name, or a name part, so barring or blocking the old name needs its locks
    -- too.
    PERFORM helper.lock(p_namespace, p_key_scheme, helper.in_lock_order(helper.locks_for(p_wanted) || helper.locks_for(v_old)), p_deadline);
    p_wanted := helper.with_drawn_tag(p_namespace, p_subject, helper.with_placeholder(p_namespace, p_wanted));
    v_rights := helper.rights_on(p_namespace, p_wanted);
    -- Staff can also change the name that a released owner would come back with.
    v_verdict := helper.naming_refusal(
        p_subject, o, p_wanted, v_rights, NULL, CASE WHEN o.state = 'released' THEN o.state ELSE 'current' END
    );
    IF v_verdict.outcome IS NOT NULL
        AND (v_verdict.outcome = 'unchanged' AND p_clears_cooldown AND o.renamed_at IS NOT NULL) IS NOT TRUE
    THEN
        RETURN v_verdict;
    END IF;

    p_wanted := CASE WHEN v_verdict.outcome = 'unchanged' THEN v_old ELSE p_wanted END;
    o.renamed_at := CASE WHEN NOT p_clears_cooldown THEN o.renamed_at END;
    v_change := helper.write_change(o, 'forced', p_wanted, p_subject.actor, p_reason, p_state => o.state);
    IF o.state = 'released' THEN
        PERFORM helper.move_release_hold(o, p_wanted);
    ELSIF v_verdict.outcome IS NULL THEN
        PERFORM helper.use_up(v_rights, p_subject.actor);
    END IF;

    v_part := CASE WHEN p_has_tags THEN helper.part_of(p_wanted) ELSE p_wanted END;
    v_old := CASE WHEN p_has_tags THEN helper.sanctioned(v_old, p_wanted) ELSE v_old END;
    -- A bar ends when staff give its name back. A sanction replaces an earlier bar on the same name, and ends the
    -- owner's right to take back a lost name.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = o.owner AND (CASE
        WHEN kind = 'barred' THEN name_key IN (p_wanted.name_key, v_part.name_key) OR look_key IN (p_wanted.look_key, v_part.look_key)
            OR (p_is_sanction AND name_key = v_old.name_key AND look_key = v_old.look_key)
        WHEN kind = 'lost' THEN p_is_sanction AND v_verdict.outcome IS NULL
    END) IS TRUE;
    -- A bar covers look-alikes too, so no bar is placed if staff have only changed the spelling.
    IF p_is_sanction AND NOT o.needs_name AND NOT helper.collides_with_any(v_old, ARRAY[p_wanted, v_part]) THEN
        PERFORM helper.place_hold(p_namespace, p_subject.actor, 'barred', v_old, ROW(NULL, o.owner), NULL, p_reason);
    END IF;

    IF p_blocks_old_name AND NOT o.needs_name THEN
        -- As in `block`, a name that another owner has is not blocked. Another owner can have the name part as its
        -- whole name, from before the class had tags.
        SELECT * INTO v_old FROM unnest(ARRAY[v_old, helper.name_of(o)])
        WHERE coalesce(helper.bearer(p_namespace, name_key), o.owner) = o.owner;
        IF FOUND THEN
            PERFORM helper.place_block(p_namespace, p_subject.actor, v_old, NULL, p_reason, p_left_by => o.owner);
        END IF;
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, v_change);
END $$;
