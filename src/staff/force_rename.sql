-- The hold that waits for a released owner passes to the name that it will come back with.
CREATE OR REPLACE FUNCTION helper.move_release_hold(p_owner name_registry.owners, p_wanted name_registry.wanted)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_owner.namespace;
    c           name_registry.claims;
BEGIN
    FOR c IN
        DELETE FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = p_owner.owner AND kind = 'vacated' RETURNING *
    LOOP
        CONTINUE WHEN p_wanted.form <> 'exact';
        PERFORM helper.put_hold(
            v_namespace, c.kind, p_wanted, c.actor, c.ends_at, c.owner, c.end_is_secret, c.placed_by
        );
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION name_registry.force_rename(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_wanted    name_registry.wanted,
    p_reason    text,
    p_block_old boolean,
    p_has_tags  boolean DEFAULT false,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply;
    v_owner name_registry.owners;
    v_now   timestamptz;
    v_old   name_registry.wanted;
BEGIN
    v_reply := helper.early_obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted, 'staff');
    IF v_reply.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id) THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, p_request, p_wait);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_owner := helper.owner_row(p_namespace, p_subject.owner);
    p_wanted := helper.complete(p_namespace, p_wanted);
    -- Others can take a released owner's old name, or a name part, so closing those needs their keys too.
    v_now := helper.lock_names(
        ARRAY[p_namespace, p_namespace],
        ARRAY[p_wanted, CASE WHEN v_owner.state = 'released' OR (p_has_tags AND p_block_old) THEN helper.name_of(v_owner) END]
    );
    p_wanted := helper.tagged(p_namespace, p_subject, p_wanted, 'staff');
    v_reply := helper.naming_refusal(
        p_rules, p_subject, v_owner, p_wanted, v_now, 'staff',
        p_state => CASE WHEN v_owner.state = 'released' THEN v_owner.state ELSE 'current' END
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.write_change(v_owner, 'forced', p_wanted, p_subject.actor, p_reason, p_state => v_owner.state);
    PERFORM helper.use_up_claims(p_namespace, p_subject.actor, p_wanted.name_key);
    IF v_owner.state = 'released' THEN
        PERFORM helper.move_release_hold(v_owner, p_wanted);
    END IF;

    v_old := helper.name_of(v_owner);
    IF p_has_tags THEN
        v_old := helper.part_of(v_old);
        p_wanted := helper.part_of(p_wanted);
    END IF;

    -- The old name is barred, unless staff have given it back or have only respelt it.
    DELETE FROM name_registry.claims
    WHERE namespace = p_namespace AND owner = p_subject.owner
      AND (kind = 'blocked' AND (name_key = p_wanted.name_key OR look_key = p_wanted.look_key)) IS TRUE;
    IF NOT v_owner.needs_name AND NOT helper.collides_with_any(v_old, ARRAY[p_wanted]) THEN
        PERFORM helper.put_bar(p_namespace, p_subject.owner, v_old, p_subject.actor, p_reason);
        PERFORM helper.record_hold(p_namespace, p_subject.actor, 'barred', v_old, NULL, NULL, p_subject.owner, p_reason);
    END IF;

    -- As in `block`, a name that another owner bears is left alone.
    IF p_block_old AND NOT v_owner.needs_name
        AND coalesce(helper.bearer(p_namespace, v_old.name_key), p_subject.owner) = p_subject.owner
    THEN
        PERFORM helper.put_block(p_namespace, v_old, NULL, p_subject.actor, p_reason);
        PERFORM helper.record_hold(
            p_namespace, p_subject.actor, 'blocked', v_old, NULL, p_reason => p_reason, p_left_by => p_subject.owner
        );
    END IF;
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
