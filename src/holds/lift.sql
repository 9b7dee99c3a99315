-- Ends the holds on a name that are kept for the account `p_kept_for`, or without one for the subject's
-- owner. The empty text stands for its blocks and bars.
CREATE OR REPLACE FUNCTION name_registry.lift(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_request   name_registry.request,
    p_name_key  text,
    p_kept_for  text,
    p_reason    text DEFAULT NULL,
    p_wait      integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply  name_registry.reply;
    v_now    timestamptz;
    v_lifted name_registry.claims[] := '{}';
    c        name_registry.claims;
BEGIN
    -- The account is locked too, so that it cannot redeem a hold while staff lift it.
    v_reply := helper.begin_write_with(
        p_namespace, p_rules, p_subject, p_request, p_wait,
        ARRAY[ROW(nullif(p_kept_for, ''), NULL, NULL, NULL)::name_registry.subject]
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    END IF;

    -- A sale cannot be called off while a world may still admit its name.
    v_now := clock_timestamp();
    PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_name_key
    HAVING bool_or(kind = 'prepared') AND bool_or(
        helper.is_from_sale(kind, world) AND ends_at > v_now AND (actor = p_kept_for OR owner = p_subject.owner)
    );
    IF FOUND THEN
        RETURN helper.answer('pending');
    END IF;

    FOR c IN
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_name_key AND (ends_at IS NULL OR ends_at > v_now) AND CASE
            WHEN kind IN ('reserved', 'prepared') THEN false
            WHEN kind = 'blocked' THEN p_kept_for = ''
            ELSE (actor = nullif(p_kept_for, '') OR owner = p_subject.owner)
        END
        RETURNING *
    LOOP
        v_lifted := v_lifted || c;
    END LOOP;
    IF NOT FOUND THEN
        RETURN helper.answer('not_held');
    END IF;

    FOREACH c IN ARRAY v_lifted LOOP
        PERFORM helper.record_hold(
            p_namespace, p_subject.actor, helper.label(c.kind, c.owner, c.world), helper.name_of(c),
            CASE WHEN NOT c.end_is_secret THEN c.ends_at END, CASE WHEN helper.is_account(c.actor) THEN c.actor END,
            c.owner, p_reason, p_is_lift => true,
            -- A block that is lifted with a bar came with that owner's forced rename.
            p_left_by => CASE WHEN c.kind = 'blocked' AND c.owner IS NULL THEN (SELECT min(owner) FROM unnest(v_lifted)) END
        );
    END LOOP;
    RETURN helper.remember(p_namespace, p_subject, p_request, helper.answer('applied'));
END $$;
