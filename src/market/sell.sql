-- What keeps this name from being sold to these parties, apart from the seller's new name.
CREATE FUNCTION helper.sale_refusal(
    p_seller    helper.owner,
    p_name_key  text,
    p_screening helper.screening,
    p_buyer     helper.party,
    p_heir      helper.party
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    v_name  helper.wanted := helper.screened(helper.name_of(p_seller), p_screening);
    v_owner text;
BEGIN
    IF p_seller.needs_name OR p_seller.name_key <> p_name_key THEN
        RETURN helper.answer('not_borne');
    ELSIF v_name.form = 'unscreened' THEN
        RETURN helper.answer('unscreened', p_unscreened_name => v_name.name);
    END IF;
    FOREACH v_owner IN ARRAY array_remove(ARRAY[p_buyer.owner, p_heir.owner], NULL) LOOP
        IF (helper.owner_row(p_seller.namespace, v_owner)).state IS DISTINCT FROM 'current' THEN
            RETURN helper.answer('unknown_owner');
        END IF;
    END LOOP;
    -- The buyer must be able to take the name later.
    RETURN helper.judge(
        helper.as_subject('buyer', p_buyer.account, p_buyer.owner), v_name,
        helper.overlooking(helper.rights_on(p_seller.namespace, v_name), ARRAY[p_seller.owner])
    );
END $$;

-- A rename that leaves the old name held for its buyer, and after that for `p_heir`.
CREATE FUNCTION routine.sell(
    p_namespace       text,
    p_key_scheme      text,
    p_subject         helper.subject,
    p_request         helper.request,
    p_name_key        text,
    p_wanted          helper.wanted,
    p_cooldown        interval,
    p_buyer           helper.party,
    p_buyers_merged   text[],
    p_buyers_cooldown interval,
    p_length          interval,
    p_heir            helper.party,
    p_heirs_merged    text[],
    p_heirs_cooldown  interval,
    p_heir_length     interval,
    p_screening       helper.screening,
    p_deadline        timestamptz
) RETURNS helper.verdict LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
    v_verdict  helper.verdict := helper.first_look(p_namespace, p_subject, p_wanted);
    v_seller   helper.owner;
    v_name     helper.wanted;
    v_rights   helper.right[];
    v_change   helper.change;
    v_ends_at  timestamptz;
BEGIN
    IF v_verdict.outcome <> 'available' AND helper.may_refuse_early(p_namespace, p_key_scheme, p_request) THEN
        RETURN v_verdict;
    END IF;

    v_verdict := helper.begin_write(p_namespace, p_key_scheme, p_request, helper.in_lock_order(
        helper.subject_locks(p_subject.actor, p_subject.owner)
        || helper.subject_locks(p_buyer.account, p_buyer.owner) || helper.subject_locks(p_heir.account, p_heir.owner)
    ) || helper.locks_for(p_wanted), p_deadline);
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_seller := helper.owner_row(p_namespace, p_subject.owner);
    v_name := helper.name_of(v_seller);
    -- The seller's tag goes with the name.
    p_wanted := helper.with_drawn_tag(p_namespace, p_subject, helper.with_placeholder(p_namespace, p_wanted), ARRAY[v_name]);
    v_rights := helper.rights_on(p_namespace, p_wanted);
    v_verdict := coalesce(
        helper.naming_refusal(p_subject, v_seller, p_wanted, v_rights, p_cooldown),
        helper.sale_refusal(v_seller, p_name_key, p_screening, p_buyer, p_heir),
        -- The seller cannot keep a respelling, a look-alike or a disguise of what it sells.
        (SELECT helper.answer('taken') FROM unnest(v_rights) WHERE kind = 'current' AND owner = v_seller.owner LIMIT 1)
    );
    IF v_verdict.outcome IS NOT NULL THEN
        RETURN v_verdict;
    END IF;

    v_change := helper.take_name(p_subject, v_seller, p_wanted, v_rights, NULL, p_cooldown);
    -- The seller can have a hold on another spelling of the name, and that hold must end.
    PERFORM helper.use_up(helper.rights_on_keys(p_namespace, 'name', v_name.name_key, NULL), NULL);
    v_ends_at := helper.redeem_by(clock_timestamp(), p_length, helper.cooled_at(p_namespace, p_buyer, p_buyers_merged, p_buyers_cooldown));
    PERFORM helper.place_hold(p_namespace, p_subject.actor, 'sold', v_name, p_buyer, v_ends_at, p_left_by => v_seller.owner);
    IF p_heir_length IS NOT NULL THEN
        v_ends_at := helper.redeem_by(v_ends_at, p_heir_length, helper.cooled_at(p_namespace, p_heir, p_heirs_merged, p_heirs_cooldown));
        PERFORM helper.place_hold(p_namespace, p_subject.actor, 'unsold', v_name, p_heir, v_ends_at, p_left_by => v_seller.owner);
    END IF;
    RETURN helper.end_write(p_namespace, p_request, p_subject.owner, v_change);
END $$;
