-- A party to a sale is a subject with only an account or only an owner.
CREATE OR REPLACE FUNCTION helper.hold_for_party(
    p_seller  name_registry.owners,
    p_actor   text,
    p_role    text,
    p_party   name_registry.subject,
    p_ends_at timestamptz
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_seller.namespace;
BEGIN
    PERFORM helper.put_hold(
        v_namespace, 'promised', helper.name_of(p_seller), coalesce(p_party.actor, helper.nobody(p_party.owner)),
        p_ends_at, p_party.owner, p_role => p_role
    );
    PERFORM helper.record_hold(
        v_namespace, p_actor, p_role, helper.name_of(p_seller), p_ends_at, p_party.actor, p_party.owner,
        p_left_by => p_seller.owner
    );
END $$;

-- What keeps this name from being sold to these parties, apart from the seller's new name.
CREATE OR REPLACE FUNCTION helper.sale_refusal(
    p_seller name_registry.owners,
    p_sold   name_registry.wanted,
    p_buyer  name_registry.subject,
    p_heir   name_registry.subject
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_owner text;
    v_reply name_registry.reply;
BEGIN
    IF p_seller.needs_name OR p_seller.name_key <> p_sold.name_key THEN
        RETURN helper.answer('not_borne');
    END IF;
    FOREACH v_owner IN ARRAY array_remove(ARRAY[p_buyer.owner, p_heir.owner], NULL) LOOP
        IF (helper.owner_row(p_seller.namespace, v_owner)).state IS DISTINCT FROM 'current' THEN
            RETURN helper.answer('unknown_owner');
        END IF;
    END LOOP;
    -- The buyer must be sure of it. A sale outranks a plain hold, but no block, bar, look-alike or other sale.
    v_reply := helper.obstacle(
        p_seller.namespace, p_buyer.actor, p_buyer.owner, helper.name_of(p_seller), clock_timestamp(),
        p_ignored => ARRAY[p_seller.owner]
    );
    PERFORM FROM unnest(ARRAY[helper.name_of(p_seller), helper.part_of(helper.name_of(p_seller))]) AS whole_or_part,
        unnest(helper.claims_on(p_seller.namespace, whole_or_part)) AS c
    WHERE c.kind IN ('blocked', 'sold');
    RETURN CASE WHEN v_reply.outcome = 'taken' OR FOUND THEN v_reply END;
END $$;

-- A rename that leaves the old name held for its buyer, and after that for `p_heir`.
CREATE OR REPLACE FUNCTION name_registry.sell(
    p_namespace   text,
    p_rules       name_registry.rules,
    p_subject     name_registry.subject,
    p_request     name_registry.request,
    p_sold        name_registry.wanted,
    p_wanted      name_registry.wanted,
    p_buyer       name_registry.subject,
    p_length      interval,
    p_heir        name_registry.subject,
    p_heir_length interval,
    p_wait        integer
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply  name_registry.reply;
    v_seller name_registry.owners;
    v_now    timestamptz;
BEGIN
    v_reply := helper.early_obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted);
    IF v_reply.outcome IS NOT NULL AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request.id) THEN
        RETURN v_reply;
    END IF;

    v_reply := helper.begin_write_with(p_namespace, p_rules, p_subject, p_request, p_wait, ARRAY[p_buyer, p_heir]);
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    ELSIF 'invalid' IN (p_sold.form, p_wanted.form) THEN
        RETURN helper.answer('invalid');
    END IF;

    v_seller := helper.owner_row(p_namespace, p_subject.owner);
    v_now := helper.lock_names(ARRAY[p_namespace], ARRAY[p_wanted]);
    -- The seller draws as a stranger, since its own tag goes with the name.
    p_wanted := helper.tagged(p_namespace, NULL, helper.complete(p_namespace, p_wanted));
    v_reply := coalesce(
        helper.naming_refusal(p_rules, p_subject, v_seller, p_wanted, v_now),
        helper.sale_refusal(v_seller, p_sold, p_buyer, p_heir)
    );
    IF v_reply.outcome IS NOT NULL THEN
        RETURN v_reply;
    -- The seller cannot keep a respelling, a look-alike or a disguise of what it sells.
    ELSIF helper.collides_with_any(helper.name_of(v_seller), p_wanted || helper.readings_in_use(p_namespace, p_wanted)) THEN
        RETURN helper.answer('taken');
    END IF;

    v_reply := helper.take_name(p_rules, p_subject.actor, '', v_seller, p_wanted);
    PERFORM helper.hold_for_party(v_seller, p_subject.actor, 'sold', p_buyer, v_now + p_length);
    IF p_heir_length IS NOT NULL THEN
        PERFORM helper.hold_for_party(v_seller, p_subject.actor, 'unsold', p_heir, v_now + p_length + p_heir_length);
    END IF;
    RETURN helper.remember(p_namespace, p_subject, p_request, v_reply);
END $$;
