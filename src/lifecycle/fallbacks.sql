-- Locks a first choice and its fallback, and picks the first that this actor and owner may have.
-- The first choice may look like the names of `p_twins`.
CREATE OR REPLACE FUNCTION helper.choose(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_first     name_registry.wanted,
    p_fallback  name_registry.wanted,
    p_twins     text[],
    OUT wanted  name_registry.wanted,
    OUT refusal name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz;
BEGIN
    v_now := helper.lock_names(ARRAY[p_namespace, p_namespace], ARRAY[p_first, p_fallback]);

    IF 'invalid' IN (p_first.form, p_fallback.form) THEN
        refusal := helper.answer('invalid');
        RETURN;
    END IF;

    FOREACH wanted IN ARRAY ARRAY[p_first, p_fallback] LOOP
        EXIT WHEN wanted.name IS NULL;
        wanted := helper.complete(p_namespace, wanted);
        refusal := helper.obstacle(p_namespace, p_actor, p_owner, wanted, v_now, p_twins => p_twins);
        EXIT WHEN refusal.outcome IS NULL;
        p_twins := '{}';
    END LOOP;
END $$;
