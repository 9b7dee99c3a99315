-- The rights that an owner brings from another database, with their keys here. Each array has one item for each right.
CREATE TYPE helper.luggage AS (
    kinds text[], names text[], name_keys text[], look_keys text[], placed_by text[], reasons text[], lost_in text[]
);

CREATE FUNCTION helper.traveller_from(
    p_from    helper.peer,
    p_papers  helper.papers,
    p_name    helper.wanted,
    p_luggage helper.luggage,
    p_place   name_registry.loss_place
) RETURNS helper.traveller LANGUAGE plpgsql AS $$
DECLARE
    v_rights helper.right[] := '{}';
    r        helper.right;
BEGIN
    r.since := clock_timestamp();
    FOR r.kind, r.name, r.name_key, r.look_key, r.placed_by, r.reason, r.lost_in IN
        SELECT * FROM unnest(
            p_luggage.kinds, p_luggage.names, p_luggage.name_keys, p_luggage.look_keys,
            p_luggage.placed_by, p_luggage.reasons, p_luggage.lost_in
        )
    LOOP
        r.look_key := CASE WHEN NOT helper.goes_with_placeholder(r.kind) THEN r.look_key END;
        v_rights := v_rights || r;
    END LOOP;
    RETURN ROW(
        ROW(
            p_from.namespace, p_from.owner, p_papers.version, NULL, p_papers.renamed_at, 'current', p_papers.needs_name,
            p_name.name, p_name.name_key, p_name.look_key, p_luggage.kinds::name_registry.claim_kind[]
        ),
        v_rights, p_place
    )::helper.traveller;
END $$;

-- An owner that comes back before its last departure from this database is settled would be here twice.
CREATE FUNCTION helper.unsettled_refusal(p_passport uuid, p_generation uuid) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C";
    v_owner     text;
BEGIN
    FOR v_namespace, v_owner IN SELECT * FROM helper.ids_with(p_passport) LOOP
        PERFORM FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = v_owner AND (kind = 'prepared' AND id <> p_generation) IS TRUE;
        IF FOUND THEN
            RETURN helper.answer('pending');
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- Admits a departure and brings its owner in, or does neither. A departure that was already settled in its source has
-- no papers.
CREATE FUNCTION routine.arrive(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_generation uuid,
    p_from       helper.peer,
    p_papers     helper.papers,
    p_name       helper.wanted,
    p_luggage    helper.luggage,
    p_terms      helper.arrival_terms,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited    boolean := helper.limit_waits(p_deadline);
    v_verdict     helper.verdict := helper.lock_across(
        ARRAY[ROW(p_namespace, p_key_scheme, helper.subject_locks(p_subject.actor, p_terms.owner))::helper.locks_in], p_deadline
    );
    v_to          helper.owner := helper.owner_row(p_namespace, p_terms.owner);
    t             helper.traveller := helper.traveller_from(p_from, p_papers, p_name, p_luggage, p_terms.comes_from);
    v_known       helper.peer;
    v_is_admitted boolean;
    v             helper.choice;
    v_given       record;
BEGIN
    SELECT admitted INTO v_is_admitted FROM name_registry.admissions WHERE namespace = p_namespace AND generation = p_generation;
    IF v_is_admitted IS NULL THEN
        SELECT * INTO v_known FROM helper.ids_with(p_papers.passport) LIMIT 1;
        v_verdict := coalesce(
            -- A departure names its target, so it cannot follow a target that has moved and has a new name.
            CASE WHEN v_verdict.outcome = 'moved' AND v_verdict.successor <> p_namespace THEN helper.answer('revoked') END,
            v_verdict, CASE WHEN p_papers.passport IS NULL THEN helper.answer('unknown_prepared_claim') END,
            helper.unsettled_refusal(p_papers.passport, p_generation), helper.id_refusal(v_to, v_known)
        );
        IF v_verdict.outcome IS NULL THEN
            p_subject.its_holds := helper.holds_kept_for(v_known.namespace, v_known.owner);
            v := helper.choose(
                p_namespace, p_key_scheme, p_subject, t, helper.first_choice(p_namespace, p_terms, t, p_screening), p_terms.fallback,
                p_terms.cooldown, p_deadline
            );
            v_verdict := v.refusal;
        END IF;
        IF v_verdict.outcome IS NOT NULL THEN
            RETURN v_verdict;
        END IF;
    END IF;

    SELECT * INTO v_given FROM routine.give_verdict(p_namespace, p_generation, true, true, p_deadline);
    IF v_given.value IS NOT TRUE THEN
        RETURN CASE WHEN v_given.value IS NULL THEN v_given.verdict ELSE helper.answer('revoked') END;
    ELSIF (v_given.verdict).outcome = 'replayed' THEN
        RETURN helper.confirmed_before(p_namespace, p_terms.owner, p_generation);
    END IF;

    INSERT INTO name_registry.passports VALUES (p_papers.passport, p_namespace, p_terms.owner) ON CONFLICT DO NOTHING;
    RETURN helper.answer('applied', p_change => helper.move_in(p_subject, t, v_to, v, p_terms.cooldown, p_generation));
END $$;
