-- Who a row of `claims` is for:
--
-- * A hold that an owner left is for that owner, and for the account in `actor` if there is one.
--   One that 0.1.0 stored after a rename is for its actor alone, and has a null in `world`.
-- * A promise is for the account in `actor`. A sale leaves one for its buyer and one for whoever gets
--   the name if it lapses, each an account or an owner. Those have 'sold' and 'unsold' in `world`.
-- * A block is against everyone. One with an `owner` is a bar, which is against that owner alone.
--
-- `actor` is also part of the table's key. Where several rows for no account must share a name, it
-- holds a text that is too long to be an account.

CREATE OR REPLACE FUNCTION helper.is_account(p_actor text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT octet_length(p_actor) BETWEEN 1 AND 128
$$;

CREATE OR REPLACE FUNCTION helper.nobody(p_distinction text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT rpad(md5(p_distinction), 129)
$$;

CREATE OR REPLACE FUNCTION helper.is_bar(p_kind name_registry.claim_kind, p_owner text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'blocked' AND p_owner IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION helper.is_from_sale(p_kind name_registry.claim_kind, p_world text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind = 'promised' AND coalesce(p_world, '') <> ''
$$;

-- The kind as a host knows it.
CREATE OR REPLACE FUNCTION helper.label(p_kind name_registry.claim_kind, p_owner text, p_world text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN helper.is_bar(p_kind, p_owner) THEN 'barred'
                WHEN helper.is_from_sale(p_kind, p_world) THEN p_world
                ELSE p_kind::text END
$$;

CREATE OR REPLACE FUNCTION helper.is_for_its_owner(p_kind name_registry.claim_kind, p_world text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind <> 'former' OR p_world IS NOT NULL
$$;

-- The account that a subject's holds are also for, or the empty text. A server of 0.1.0 cannot name
-- one, and its host counts on the actor.
CREATE OR REPLACE FUNCTION helper.account(p_account text, p_subject name_registry.subject)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(p_account, p_subject.actor)
$$;

CREATE OR REPLACE FUNCTION helper.put_hold(
    p_namespace text,
    p_kind      name_registry.claim_kind,
    p_wanted    name_registry.wanted,
    p_actor     text,
    p_ends_at   timestamptz,
    p_owner     text DEFAULT NULL,
    p_secret    boolean DEFAULT false,
    p_placed_by text DEFAULT NULL,
    p_reason    text DEFAULT NULL,
    p_role      text DEFAULT ''
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO name_registry.claims (
        namespace, kind, name, name_key, look_key,
        actor, owner, ends_at, end_is_secret, placed_by, reason, world
    ) VALUES (
        p_namespace, p_kind, p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_actor, p_owner, p_ends_at, p_secret, p_placed_by, p_reason, p_role
    )
    ON CONFLICT (namespace, name_key, kind, actor) WHERE name_key IS NOT NULL DO UPDATE
    SET name = excluded.name, look_key = excluded.look_key, owner = excluded.owner,
        ends_at = excluded.ends_at, end_is_secret = excluded.end_is_secret,
        placed_by = excluded.placed_by, reason = excluded.reason, world = excluded.world, copied_by = NULL;
END $$;

-- Keeps the name that an owner has just left, if the rules say so.
CREATE OR REPLACE FUNCTION helper.hold_old_name(
    p_rules   name_registry.rules,
    p_account text,
    p_before  name_registry.owners,
    p_kind    name_registry.claim_kind
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_namespace text COLLATE "C" := p_before.namespace;
BEGIN
    IF p_rules.hold IS NULL OR p_before.needs_name THEN
        RETURN;
    END IF;

    -- Only the latest, or renaming again and again would hoard names.
    DELETE FROM name_registry.claims
    WHERE namespace = v_namespace AND owner = p_before.owner AND kind = p_kind;

    PERFORM helper.put_hold(
        v_namespace, p_kind, helper.name_of(p_before), p_account,
        clock_timestamp() + p_rules.hold, p_before.owner, p_rules.hold_is_secret
    );
END $$;

-- Uses up the actor's own reservation and holds on a name that it has just taken, and ends the name's
-- sale. A locked row is being deleted already, and waiting for it could deadlock.
CREATE OR REPLACE FUNCTION helper.use_up_claims(p_namespace text, p_actor text, p_name_key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_kind  name_registry.claim_kind;
    v_actor text;
BEGIN
    -- There is rarely one, and a look without a lock is half the cost.
    PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_name_key;
    WHILE FOUND LOOP
        SELECT kind, actor INTO v_kind, v_actor FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_name_key AND (actor = p_actor OR helper.is_from_sale(kind, world))
        FOR UPDATE SKIP LOCKED;
        EXIT WHEN NOT FOUND;

        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_name_key AND kind = v_kind AND actor = v_actor;
    END LOOP;
END $$;

-- Whether this very spelling is held for the actor or the owner.
CREATE OR REPLACE FUNCTION helper.is_held_as_spelt(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_now       timestamptz
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND (
        name = p_wanted.name AND kind IN ('former', 'vacated', 'promised') AND ends_at > p_now
        AND (actor = p_actor OR owner = p_owner)
    ) IS TRUE;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION helper.record_hold(
    p_namespace text,
    p_actor     text,
    p_label     text,
    p_wanted    name_registry.wanted,
    p_ends_at   timestamptz,
    p_account   text DEFAULT NULL,
    p_owner     text DEFAULT NULL,
    p_reason    text DEFAULT NULL,
    p_left_by   text DEFAULT NULL,
    p_is_lift   boolean DEFAULT false
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_now timestamptz := clock_timestamp();
    v_id  uuid := gen_random_uuid();
BEGIN
    INSERT INTO name_registry.hold_records (
        namespace, recorded_at, id, is_lift, kind, name, name_key, account, owner, left_by, ends_at, actor, reason
    ) VALUES (
        p_namespace, v_now, v_id, p_is_lift, p_label, p_wanted.name, p_wanted.name_key,
        p_account, p_owner, p_left_by, p_ends_at, p_actor, p_reason
    );
END $$;

-- The `actor` of a block on this name. A spelling with another look gets a row of its own, so that
-- the look-alikes of both stay closed.
CREATE OR REPLACE FUNCTION helper.block_slot(p_namespace text, p_name_key text, p_look_key text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_actor text;
BEGIN
    SELECT CASE WHEN look_key = p_look_key THEN actor ELSE helper.nobody(p_look_key) END INTO v_actor
    FROM name_registry.claims
    WHERE namespace = p_namespace AND name_key = p_name_key AND kind = 'blocked' AND owner IS NULL
    ORDER BY look_key = p_look_key DESC;
    RETURN coalesce(v_actor, '');
END $$;

-- Never shortens a block that is there. Returns when the name's block ends.
CREATE OR REPLACE FUNCTION helper.put_block(
    p_namespace text,
    p_wanted    name_registry.wanted,
    p_ends_at   timestamptz,
    p_placed_by text,
    p_reason    text
) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    v_actor   text := helper.block_slot(p_namespace, p_wanted.name_key, p_wanted.look_key);
    v_ends_at timestamptz;
BEGIN
    UPDATE name_registry.claims SET copied_by = NULL
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND kind = 'blocked' AND actor = v_actor
      AND coalesce(ends_at, 'infinity') > p_ends_at
    RETURNING ends_at INTO v_ends_at;
    IF FOUND THEN
        RETURN v_ends_at;
    END IF;

    PERFORM helper.put_hold(
        p_namespace, 'blocked', p_wanted, v_actor, p_ends_at, p_placed_by => p_placed_by, p_reason => p_reason
    );
    RETURN p_ends_at;
END $$;

CREATE OR REPLACE FUNCTION helper.put_bar(
    p_namespace text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_placed_by text,
    p_reason    text
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM helper.put_hold(
        p_namespace, 'blocked', p_wanted, helper.nobody(p_owner || ' ' || p_wanted.look_key), NULL, p_owner,
        p_placed_by => p_placed_by, p_reason => p_reason
    );
END $$;

CREATE OR REPLACE FUNCTION helper.bars_on(p_namespace text, p_owner text)
RETURNS name_registry.claims[] LANGUAGE plpgsql AS $$
DECLARE
    v_bars name_registry.claims[] := '{}';
    v_bar  name_registry.claims;
BEGIN
    FOR v_bar IN
        SELECT * FROM name_registry.claims WHERE namespace = p_namespace AND owner = p_owner AND kind = 'blocked'
    LOOP
        v_bars := v_bars || v_bar;
    END LOOP;
    RETURN v_bars;
END $$;
