-- Giving a name up harms nobody, so it works during a pause, and a token that opens nothing is
-- no refusal: a repeated cancel must succeed.
CREATE OR REPLACE FUNCTION name_registry.cancel(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_token_hash bytea,
    p_wait       integer DEFAULT 5000
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply       name_registry.reply;
    v_reservation name_registry.claims;
BEGIN
    v_reply := helper.begin_write(p_namespace, p_rules, p_subject, NULL, p_wait);
    IF v_reply.outcome <> 'paused' THEN
        RETURN v_reply;
    END IF;

    v_reservation := helper.reservation_of(p_namespace, p_subject.actor);
    IF helper.opens(v_reservation, p_subject, p_token_hash) THEN
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved';
    END IF;
    RETURN helper.answer('applied');
END $$;
