-- The time in which a sale can be redeemed. A cooldown is never skipped for it, so the sale waits for the cooldown.

-- If the cooldown would take up more than half of that time, the time starts when the cooldown ends.
CREATE FUNCTION helper.redeem_by(p_opens_at timestamptz, p_length interval, p_cooled_at timestamptz)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_cooled_at > p_opens_at + p_length / 2 THEN p_cooled_at ELSE p_opens_at END + p_length
$$;

-- When the cooldown of an owner ends or, for an account, that of the last owner that it has acted for.
CREATE FUNCTION helper.cooled_at(p_namespace text, p_party helper.party, p_cooldown interval)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_owners text[];
BEGIN
    SELECT array_agg(DISTINCT owner) INTO v_owners FROM name_registry.changes
    WHERE namespace = p_namespace AND actor = p_party.account AND p_cooldown IS NOT NULL;
    RETURN (
        SELECT max((helper.cooldown_refusal(o, p_cooldown)).until)
        FROM unnest(v_owners || p_party.owner) AS id, helper.owner_row(p_namespace, id) AS o WHERE o.state = 'current'
    );
END $$;

-- Has the sales that an owner can redeem wait for the cooldown that it has just started. Only its first rename after a
-- sale does so, or it could keep a name out of use for ever.
CREATE FUNCTION helper.outlast_cooldown(p_before helper.owner, p_cooled_at timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
    v_now       timestamptz := clock_timestamp();
    v_sale      helper.right[];
    v_opens_at  timestamptz;
    v_delay     interval;
    v_ends_at   timestamptz;
    v_own       helper.right;
    r           helper.right;
BEGIN
    FOREACH v_own IN ARRAY helper.claims_of(p_before, '{sold, unsold}') LOOP
        CONTINUE WHEN v_own.ends_at <= v_now OR p_before.renamed_at >= coalesce(v_own.since, '-infinity');
        v_sale := helper.rights_on_keys(v_namespace, 'name', v_own.name_key, NULL);
        v_opens_at := greatest(v_now, (SELECT max(ends_at) FROM unnest(v_sale) WHERE kind = 'sold' AND v_own.kind = 'unsold'));
        v_delay := helper.redeem_by(v_opens_at, v_own.ends_at - v_opens_at, p_cooled_at) - v_own.ends_at;

        FOREACH r IN ARRAY coalesce(v_sale, '{}') LOOP
            CONTINUE WHEN v_delay <= interval '0' OR r.kind NOT IN (v_own.kind, 'unsold');
            v_ends_at := r.ends_at + v_delay;
            UPDATE name_registry.claims SET ends_at = v_ends_at WHERE namespace = v_namespace AND id = r.id AND kind <> 'reserved';
        END LOOP;
    END LOOP;
END $$;
