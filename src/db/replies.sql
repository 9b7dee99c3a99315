-- A refusal is a reply, never a raised error, which would abort the host's transaction.
-- `db/verdict.rs` reads these outcomes.
CREATE TYPE helper.outcome AS ENUM (
    'applied', 'replayed', 'available',
    -- Only the server can finish these: it knows the policy's reason, and has the word lists.
    'invalid', 'unscreened',

    'taken', 'held', 'unchanged', 'cooldown', 'invalid_token', 'expired', 'owner_busy', 'unknown_owner',
    'owner_exists', 'released', 'not_released', 'stale_version', 'request_mismatch', 'erased', 'quota_reached',
    'not_borne', 'no_free_tag', 'not_held', 'paused', 'pending', 'revoked',

    'key_mismatch', 'merged', 'unknown_consumer', 'lease_lost', 'unknown_prepared_claim'
);

-- How a call ends. A helper named `…_refusal` returns one, or null if it has no objection.
CREATE TYPE helper.verdict AS (
    outcome           helper.outcome,
    -- When a hold or a cooldown ends.
    until             timestamptz,
    current_version   bigint,
    merged_into       text,
    stored_scheme     text,
    configured_scheme text,
    unscreened_name   text
);

CREATE FUNCTION helper.answer(
    p_outcome           helper.outcome,
    p_until             timestamptz DEFAULT NULL,
    p_current_version   bigint DEFAULT NULL,
    p_merged_into       text DEFAULT NULL,
    p_stored_scheme     text DEFAULT NULL,
    p_configured_scheme text DEFAULT NULL,
    p_unscreened_name   text DEFAULT NULL
) RETURNS helper.verdict LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        p_outcome, p_until, p_current_version, p_merged_into, p_stored_scheme, p_configured_scheme, p_unscreened_name
    )::helper.verdict
$$;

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

-- The reply of a write that changes one owner.
CREATE TYPE helper.change_reply AS (verdict helper.verdict, value helper.change);

CREATE FUNCTION helper.reply(p_verdict helper.verdict, p_change helper.change DEFAULT NULL)
RETURNS helper.change_reply LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_verdict, p_change)::helper.change_reply
$$;
