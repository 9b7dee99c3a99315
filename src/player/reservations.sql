CREATE OR REPLACE FUNCTION helper.reserving_refusal(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_wanted     name_registry.wanted,
    p_now        timestamptz,
    p_has_claims boolean DEFAULT true
) RETURNS name_registry.reply LANGUAGE sql AS $$
    SELECT coalesce(
        helper.naming_refusal(
            p_rules, p_subject, helper.owner_row(p_namespace, p_subject.owner), p_wanted, p_now, p_may_be_pending => p_has_claims
        ),
        CASE WHEN p_has_claims THEN helper.busy_refusal(p_namespace, p_subject.actor, p_subject.owner, p_now) END
    )
$$;

-- The reservation that this token was issued for, locked; or why there is none to use.
CREATE OR REPLACE FUNCTION helper.redeem(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_owner      name_registry.owners,
    p_token_hash bytea,
    p_screening  name_registry.screening,
    OUT wanted   name_registry.wanted,
    OUT refusal  name_registry.reply
) LANGUAGE plpgsql AS $$
DECLARE
    v     name_registry.claims := helper.reservation_of(p_namespace, p_subject.actor);
    v_now timestamptz;
BEGIN
    IF NOT helper.opens(v, p_subject, p_token_hash) THEN
        refusal := helper.answer('invalid_token');
        RETURN;
    END IF;

    -- Until it is prepared, `world` has the digest of the word lists that the name has passed.
    IF v.world IS DISTINCT FROM p_screening.words THEN
        refusal := helper.screening_refusal(p_screening, v.name);
        IF refusal.outcome IS NOT NULL THEN
            RETURN;
        END IF;
    END IF;

    wanted := helper.name_of(v);
    v_now := helper.lock_name(p_namespace, wanted);
    refusal := CASE
        WHEN v.ends_at <= v_now THEN helper.answer('expired')
        -- An existing owner never has both a reservation and a prepared claim.
        ELSE helper.naming_refusal(p_rules, p_subject, p_owner, wanted, v_now, p_may_be_pending => v.new_kind IS NOT NULL)
    END;
END $$;

CREATE OR REPLACE FUNCTION helper.reservation_of(p_namespace text, p_actor text)
RETURNS name_registry.claims LANGUAGE plpgsql AS $$
DECLARE
    v name_registry.claims;
BEGIN
    SELECT * INTO v
    FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_actor AND kind = 'reserved';
    RETURN v;
END $$;

CREATE OR REPLACE FUNCTION helper.opens(
    p_reservation name_registry.claims,
    p_subject     name_registry.subject,
    p_token_hash  bytea
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (
        p_token_hash = ANY (p_reservation.token_hashes)
        AND p_reservation.new_kind IS NOT DISTINCT FROM p_subject.new_kind
        -- A reservation made before the owner had an id fits whatever id it gets.
        AND (p_reservation.owner IS NULL OR p_reservation.owner = p_subject.owner)
    ) IS TRUE
$$;
