-- Call it with the owner locked. The version is what makes it safe to repeat.
CREATE OR REPLACE FUNCTION helper.reclaim_name(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_stem      name_registry.wanted,
    p_reason    text
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    o        name_registry.owners := helper.owner_row(p_namespace, p_subject.owner);
    v_reply  name_registry.reply;
    v_change name_registry.changes;
BEGIN
    IF o.version > p_subject.expected_version THEN
        SELECT * INTO v_change FROM name_registry.changes
        WHERE namespace = p_namespace AND owner = o.owner AND version = p_subject.expected_version + 1;
        IF v_change.kind = 'displaced' AND v_change.actor = p_subject.actor THEN
            RETURN helper.answer('replayed', p_changes => ARRAY[helper.as_change(v_change)]);
        END IF;
    END IF;

    v_reply := coalesce(
        helper.subject_refusal(p_subject, o),
        CASE WHEN o.needs_name THEN helper.answer('unchanged') END,
        helper.busy_refusal(p_namespace, NULL, o.owner, clock_timestamp())
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.write_change(o, 'displaced', helper.complete(p_namespace, p_stem), p_subject.actor, p_reason);
    PERFORM helper.hold_old_name(p_rules, '', o, 'former');
    RETURN v_reply;
END $$;

-- Gives each owner a placeholder, and holds its name for it for its own time, in microseconds. Returns
-- the namespace's refusal, or a reply for each owner.
CREATE OR REPLACE FUNCTION name_registry.reclaim(
    p_namespace text,
    p_rules     name_registry.rules,
    p_staff     name_registry.subject,
    p_owners    text[],
    p_versions  bigint[],
    p_holds     bigint[],
    p_stem      name_registry.wanted,
    p_reason    text,
    p_wait      integer,
    OUT refusal name_registry.reply,
    OUT replies name_registry.reply[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_subjects name_registry.subject[] := ARRAY(
        SELECT ROW(p_staff.actor, owner, NULL, version)::name_registry.subject
        FROM unnest(p_owners, p_versions) AS t (owner, version)
    );
BEGIN
    replies := '{}';
    refusal := helper.begin_write_with(p_namespace, p_rules, p_staff, NULL, p_wait, v_subjects);
    IF refusal.outcome IS NOT NULL THEN
        RETURN;
    END IF;

    FOR i IN 1 .. cardinality(v_subjects) LOOP
        p_rules.hold := p_holds[i] * interval '1 microsecond';
        replies := replies || helper.reclaim_name(p_namespace, p_rules, v_subjects[i], p_stem, p_reason);
    END LOOP;
END $$;
