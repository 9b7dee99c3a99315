-- The owners that an import let a released owner look like, and that have not changed since its
-- release. Undoing the release takes nothing from them.
CREATE OR REPLACE FUNCTION helper.old_twins(o name_registry.owners) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := o.namespace;
    v_twins     text[] := '{}';
    t           name_registry.owners;
BEGIN
    FOR t IN
        SELECT * FROM name_registry.owners WHERE namespace = v_namespace AND look_key = o.look_key AND state = 'current'
    LOOP
        CONTINUE WHEN t.changed_at >= o.changed_at;
        PERFORM FROM name_registry.changes
        WHERE namespace = v_namespace AND owner IN (o.owner, t.owner)
          AND (kind IN ('imported', 'merged') AND new_key IN (o.name_key, t.name_key)) IS TRUE;
        IF FOUND THEN
            v_twins := v_twins || t.owner;
        END IF;
    END LOOP;
    RETURN v_twins;
END $$;

CREATE OR REPLACE FUNCTION name_registry.restore(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_fallback  name_registry.wanted
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v       record;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request);
    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    v_reply := coalesce(v_reply, helper.subject_refusal(p_subject, v_owner, 'released'));
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v := helper.choose(
        p_namespace, p_subject.actor, p_subject.owner, helper.name_of(v_owner), p_fallback,
        helper.old_twins(v_owner)
    );
    IF (v.refusal).outcome IS NOT NULL THEN
        RETURN v.refusal;
    END IF;

    v_reply := helper.write_change(v_owner, 'restored', v.wanted, p_subject.actor);
    PERFORM helper.use_up_claims(p_namespace, p_subject.actor, (v.wanted).name_key);
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
