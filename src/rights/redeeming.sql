-- The time in which a sale can be redeemed. A buyer cannot skip its cooldown, so the sale is extended instead.

-- If the cooldown would take up more than half of that time, the time starts when the cooldown ends.
CREATE FUNCTION helper.redeem_by(p_opens_at timestamptz, p_length interval, p_cooled_at timestamptz)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_cooled_at > p_opens_at + p_length / 2 THEN p_cooled_at ELSE p_opens_at END + p_length
$$;

-- When an owner's cooldown ends. For an account, it is the latest end among the owners that the account has acted for,
-- here or before a merge. `p_merged` has those from before a merge.
CREATE FUNCTION helper.cooled_at(p_namespace text, p_party helper.party, p_merged text[], p_cooldown interval)
RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_owners text[];
BEGIN
    IF p_cooldown IS NULL THEN
        RETURN NULL;
    ELSIF p_party.account IS NOT NULL THEN
        SELECT array_agg(DISTINCT owner) INTO v_owners FROM (
            SELECT owner FROM name_registry.changes WHERE namespace = p_namespace AND actor = p_party.account OFFSET 0
        ) AS acted_for;
    END IF;
    RETURN (
        SELECT max((helper.cooldown_refusal(o, p_cooldown)).until)
        FROM unnest(v_owners || p_merged || p_party.owner) AS id, helper.owner_row(p_namespace, id) AS o WHERE o.state = 'current'
    );
END $$;

-- Extends the sales to an owner or to its actor, to allow for the cooldown that a change has just started. Only the
-- owner's first rename after a sale extends it. `p_before` is the owner before that change.
CREATE FUNCTION helper.outlast_cooldown(p_before helper.owner, p_change helper.change, p_cooldown interval)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_change.namespace;
    v_sale      helper.right[];
    v_opens_at  timestamptz;
    v_ends_at   timestamptz;
    v_delay     interval;
    v_own       record;
    r           helper.right;
BEGIN
    FOR v_own IN
        SELECT id, kind, name_key, look_key, since FROM name_registry.claims
        WHERE namespace = v_namespace AND owner = p_change.owner AND (kind IN ('sold', 'unsold')) IS TRUE
        UNION ALL
        SELECT id, kind, name_key, look_key, since FROM name_registry.claims
        WHERE namespace = v_namespace AND actor = p_change.actor AND kind BETWEEN 'sold' AND 'unsold'
        ORDER BY kind, name_key
    LOOP
        CONTINUE WHEN p_cooldown IS NULL OR 'unnamed' = ANY (p_before.claim_kinds)
            OR p_before.renamed_at >= coalesce(v_own.since, '-infinity');
        PERFORM helper.lock_late(v_namespace, helper.name_locks(v_own.name_key, v_own.look_key));
        v_sale := helper.rights_on_keys(v_namespace, 'name', v_own.name_key, NULL);
        SELECT max(ends_at) FILTER (WHERE id = v_own.id),
               greatest(p_change.changed_at, max(ends_at) FILTER (WHERE kind = 'sold' AND v_own.kind = 'unsold'))
        INTO v_ends_at, v_opens_at FROM unnest(v_sale);
        v_delay := helper.redeem_by(v_opens_at, v_ends_at - v_opens_at, p_change.changed_at + p_cooldown) - v_ends_at;

        FOR r IN SELECT * FROM unnest(v_sale) WHERE kind IN (v_own.kind, 'unsold') AND v_delay > interval '0' LOOP
            v_ends_at := r.ends_at + v_delay;
            UPDATE name_registry.claims SET ends_at = v_ends_at WHERE namespace = v_namespace AND id = r.id AND kind <> 'reserved';
        END LOOP;
    END LOOP;
END $$;
