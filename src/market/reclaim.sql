-- Call this with the owner locked. The expected version makes it safe to repeat.
CREATE FUNCTION helper.reclaim_name(
    p_namespace text,
    p_subject   helper.subject,
    p_hold      helper.hold_rule,
    p_stem      helper.wanted
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    o         helper.owner := helper.owner_row(p_namespace, p_subject.owner);
    v_refusal helper.verdict;
    v_wanted  helper.wanted;
    v_change  helper.change;
BEGIN
    IF o.version > p_subject.expected_version THEN
        v_change := helper.change_at(p_namespace, o.owner, p_subject.expected_version + 1);
        IF v_change.kind = 'displaced' AND v_change.actor = p_subject.actor THEN
            RETURN helper.answer('replayed', p_change => v_change);
        END IF;
    END IF;

    v_refusal := coalesce(
        helper.owner_refusal(p_subject, o),
        CASE WHEN o.needs_name THEN helper.answer('unchanged') END,
        helper.busy_refusal(o, NULL)
    );
    IF v_refusal.outcome IS NULL THEN
        v_wanted := helper.with_placeholder(p_namespace, p_stem);
        v_refusal := helper.judge(p_subject, v_wanted, NULL);
    END IF;
    IF v_refusal.outcome IS NOT NULL THEN
        RETURN v_refusal;
    END IF;

    v_change := helper.write_change(o, 'displaced', v_wanted, p_subject.actor, p_subject.reason);
    PERFORM helper.hold_old_name(o, 'former', p_hold, NULL);
    RETURN helper.answer('applied', p_change => v_change);
END $$;

-- Gives each owner a placeholder, and holds the owner's old name for it, for that owner's item of `p_lengths`. Returns
-- the namespace's refusal, or a reply for each owner in order.
CREATE FUNCTION routine.reclaim(
    p_namespace  text,
    p_key_scheme text,
    p_staff      text,
    p_owners     text[],
    p_versions   bigint[],
    p_lengths    interval[],
    p_is_secret  boolean,
    p_stems      helper.stem[],
    p_reason     text,
    p_deadline   timestamptz
) RETURNS TABLE (verdict helper.verdict, value helper.verdict) LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v          record;
BEGIN
    verdict := helper.lock(
        p_namespace, p_key_scheme,
        helper.in_lock_order(ARRAY(SELECT unnest(helper.subject_locks(p_staff, owner)) FROM unnest(p_owners) AS owner)), p_deadline
    );
    IF verdict.outcome IS NOT NULL THEN
        RETURN NEXT;
        RETURN;
    END IF;

    FOR v IN SELECT * FROM unnest(p_owners, p_versions, p_lengths) AS batch (owner, version, length) LOOP
        value := helper.reclaim_name(
            p_namespace, ROW('staff', p_staff, v.owner, NULL, v.version, NULL, p_reason, NULL), ROW(v.length, p_is_secret),
            helper.stem_for(p_stems, v.owner)
        );
        RETURN NEXT;
    END LOOP;
END $$;
