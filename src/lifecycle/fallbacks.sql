-- Of a first choice and its fallback, those that this actor and owner may have, or the refusal if
-- they may have neither. The first choice may look like the names of `p_twins`.
CREATE OR REPLACE FUNCTION helper.open_choices(
    p_namespace    text,
    p_actor        text,
    p_owner        text,
    INOUT first    name_registry.wanted,
    INOUT fallback name_registry.wanted,
    p_twins        text[],
    OUT refusal    name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
BEGIN
    IF 'invalid' IN (first.form, fallback.form) THEN
        refusal := helper.answer('invalid');
        RETURN;
    END IF;

    IF first.name IS NOT NULL THEN
        refusal := helper.obstacle(p_namespace, p_actor, p_owner, first, v_now, p_twins => p_twins);
        first := CASE WHEN refusal.outcome IS NULL THEN first END;
    END IF;
    IF fallback.form = 'exact' THEN
        refusal := helper.obstacle(p_namespace, p_actor, p_owner, fallback, v_now);
        fallback := CASE WHEN refusal.outcome IS NULL THEN fallback END;
    END IF;
    refusal := CASE WHEN coalesce(first.name, fallback.name) IS NULL THEN refusal END;
END $$;

-- Locks the choices that are open, and picks the first that still is.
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
    v record;
BEGIN
    v := helper.open_choices(p_namespace, p_actor, p_owner, p_first, p_fallback, p_twins);
    IF (v.refusal).outcome IS NULL THEN
        PERFORM helper.lock_names(ARRAY[p_namespace, p_namespace], ARRAY[v.first, v.fallback]);
        v := helper.open_choices(p_namespace, p_actor, p_owner, v.first, v.fallback, p_twins);
    END IF;

    refusal := v.refusal;
    wanted := CASE WHEN (v.first).name IS NULL THEN helper.complete(p_namespace, v.fallback) ELSE v.first END;
END $$;
