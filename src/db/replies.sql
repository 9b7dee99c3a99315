-- A refusal is a reply, never a raised error, which would abort the host's transaction.
-- `db/reply.rs` reads these outcomes.
CREATE TYPE helper.outcome AS ENUM (
    'applied', 'replayed', 'available',
    -- This outcome is only for the caller of `begin_write`, and never leaves the database.
    'undisturbed',
    -- Only the server can finish these two answers, because it knows the policy's reason and has the word lists.
    'invalid', 'unscreened',

    'taken', 'held', 'unchanged', 'cooldown', 'invalid_token', 'expired', 'owner_busy', 'unknown_owner',
    'owner_exists', 'released', 'not_released', 'stale_version', 'request_mismatch', 'erased', 'quota_reached',
    'not_borne', 'no_free_tag', 'no_free_placeholder', 'not_held', 'paused', 'pending', 'revoked',

    'key_mismatch', 'merged', 'moving', 'moved', 'other_database', 'unknown_consumer', 'lease_lost', 'unknown_prepared_claim'
);

-- An owner, named from outside its namespace.
CREATE TYPE helper.peer AS (namespace text COLLATE "C", owner text);

CREATE FUNCTION helper.as_peer(p_namespace text, p_owner text) RETURNS helper.peer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_owner IS NOT NULL THEN ROW(p_namespace, p_owner)::helper.peer END
$$;

CREATE TYPE helper.change AS (
    namespace  text COLLATE "C",
    owner      text,
    version    bigint,
    kind       name_registry.change_kind,
    old_name   text,
    new_name   text,
    needs_name boolean,
    actor      text,
    reason     text,
    peer       helper.peer,
    changed_at timestamptz
);

CREATE FUNCTION helper.as_change(c name_registry.changes) RETURNS helper.change LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        c.namespace, c.owner, c.version, c.kind, c.old_name, c.new_name, c.needs_name,
        c.actor, c.reason, helper.as_peer(c.peer_namespace, c.peer_owner), c.changed_at
    )::helper.change
$$;

-- How a call ends: an outcome, and the details that belong to it. It is the whole reply of most writes. A helper named
-- `…_refusal` returns a verdict, or null if it finds no reason to refuse.
CREATE TYPE helper.verdict AS (
    outcome           helper.outcome,
    -- When the hold or the cooldown that is in the way ends.
    until             timestamptz,
    current_version   bigint,
    -- The namespace that has this namespace's owners now, and its database if that is a different database.
    successor         text,
    database          text,
    stored_scheme     text,
    configured_scheme text,
    unscreened_name   text,
    -- What the write did. Either it changed an owner, or it kept a name until a certain time or permanently.
    change            helper.change,
    name              text,
    ends_at           timestamptz
);

CREATE FUNCTION helper.answer(
    p_outcome           helper.outcome,
    p_until             timestamptz DEFAULT NULL,
    p_current_version   bigint DEFAULT NULL,
    p_successor         text DEFAULT NULL,
    p_database          text DEFAULT NULL,
    p_stored_scheme     text DEFAULT NULL,
    p_configured_scheme text DEFAULT NULL,
    p_unscreened_name   text DEFAULT NULL,
    p_change            helper.change DEFAULT NULL,
    p_name              text DEFAULT NULL,
    p_ends_at           timestamptz DEFAULT NULL
) RETURNS helper.verdict LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_outcome, p_until, p_current_version, p_successor, p_database, p_stored_scheme, p_configured_scheme, p_unscreened_name,
        p_change, p_name, p_ends_at
    )::helper.verdict
$$;
