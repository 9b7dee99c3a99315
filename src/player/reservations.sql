CREATE TYPE helper.reservation AS (id uuid, name text, name_key text, look_key text, ends_at timestamptz, words text);

-- The subject's reservation, if the token opens it.
CREATE FUNCTION helper.reservation_for(p_namespace text, p_subject helper.subject, p_token_hash bytea)
RETURNS helper.reservation LANGUAGE plpgsql STABLE AS $$
DECLARE
    v helper.reservation;
BEGIN
    SELECT id, name, name_key, look_key, ends_at, words INTO v FROM name_registry.claims
    WHERE namespace = p_namespace AND actor = p_subject.actor AND kind = 'reserved' AND (
        p_token_hash = ANY (token_hashes) AND new_kind IS NOT DISTINCT FROM p_subject.new_kind
        -- A reservation made before the owner had an id fits whatever id it gets.
        AND (owner IS NULL OR owner = p_subject.owner)
    ) IS TRUE;
    RETURN v;
END $$;

-- The verdict is set if the write is over.
CREATE TYPE helper.redemption AS (verdict helper.verdict, owner helper.owner, wanted helper.wanted, rights helper.right[]);

-- Begins the write that uses a token, and checks everything again that can have changed since the reservation.
CREATE FUNCTION helper.redeem(
    p_namespace  text,
    p_key_scheme text,
    p_subject    helper.subject,
    p_request    helper.request,
    p_token_hash bytea,
    p_cooldown   interval,
    p_screening  helper.screening,
    p_deadline   timestamptz
) RETURNS helper.redemption LANGUAGE plpgsql AS $$
DECLARE
    v         helper.reservation := helper.reservation_for(p_namespace, p_subject, p_token_hash);
    v_locks   bigint[] := helper.subject_locks(p_subject.actor, p_subject.owner) || helper.name_locks(v.name_key, v.look_key);
    v_entry   helper.verdict := helper.begin_write(p_namespace, p_key_scheme, p_request, v_locks, p_deadline, v_locks, p_redeems => v.id);
    v_seen    helper.reservation;
    v_wanted  helper.wanted;
    v_rights  helper.right[];
    v_refusal helper.verdict;
    o         helper.owner;
BEGIN
    IF v_entry.outcome <> 'undisturbed' THEN
        RETURN ROW(v_entry, NULL, NULL, NULL)::helper.redemption;
    ELSIF v_entry.outcome IS NULL THEN
        v_seen := v;
        v := helper.reservation_for(p_namespace, p_subject, p_token_hash);
        -- The transaction that made the reservation has committed only while this one waited.
        IF v.id IS NOT NULL AND v_seen.id IS NULL THEN
            PERFORM helper.lock(p_namespace, p_key_scheme, helper.name_locks(v.name_key, v.look_key), p_deadline);
        END IF;
        v_rights := helper.rights_on(p_namespace, helper.as_wanted(v.name, v.name_key, v.look_key));
    END IF;

    IF v.id IS NULL OR v.words IS DISTINCT FROM p_screening.words OR v.ends_at <= clock_timestamp() THEN
        v_refusal := coalesce(
            CASE WHEN v.id IS NULL THEN helper.answer('invalid_token') END,
            CASE WHEN v.words IS DISTINCT FROM p_screening.words THEN helper.screening_refusal(p_screening, v.name) END,
            CASE WHEN v.ends_at <= clock_timestamp() THEN helper.answer('expired') END
        );
    END IF;
    o := helper.owner_row(p_namespace, p_subject.owner);
    v_wanted := helper.as_wanted(v.name, v.name_key, v.look_key);
    RETURN ROW(
        coalesce(v_refusal, helper.naming_refusal(p_subject, o, v_wanted, v_rights, p_cooldown)), o, v_wanted, v_rights
    )::helper.redemption;
END $$;
