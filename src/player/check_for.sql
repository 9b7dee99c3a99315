-- 'available', or what `reserve` would tell this subject. Advice only: it takes no lock.
CREATE OR REPLACE FUNCTION name_registry.check_for(
    p_namespace text,
    p_rules     name_registry.rules,
    p_subject   name_registry.subject,
    p_wanted    name_registry.wanted
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    p_wanted := helper.tagged(p_namespace, p_subject, helper.judge_retired(p_namespace, p_subject, p_wanted));
    RETURN coalesce(
        CASE WHEN p_wanted.form = 'invalid' THEN helper.answer('invalid') END,
        helper.namespace_refusal(p_namespace, p_rules.key_scheme),
        helper.early_obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted),
        helper.reserving_refusal(p_namespace, p_rules, p_subject, p_wanted, v_now),
        helper.answer('available')
    );
END $$;
