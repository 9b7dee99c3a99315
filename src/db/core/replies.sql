-- A refusal is a reply, never a raised error, which would abort the host's transaction.
CREATE OR REPLACE FUNCTION helper.answer(
    p_outcome text,
    p_moment  timestamptz DEFAULT NULL,
    p_texts   text[] DEFAULT NULL,
    p_numbers bigint[] DEFAULT NULL,
    p_id      uuid DEFAULT NULL,
    p_changes name_registry.change[] DEFAULT NULL
) RETURNS name_registry.reply LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(p_outcome, p_texts, p_numbers, p_moment, p_id, p_changes)::name_registry.reply
$$;

CREATE OR REPLACE FUNCTION helper.as_change(c name_registry.changes)
RETURNS name_registry.change LANGUAGE sql STABLE AS $$
    SELECT ROW(
        c.namespace, c.owner, c.version, c.kind::text, c.old_name, c.new_name, c.needs_name,
        c.actor, c.reason, c.peer_namespace, c.peer_owner, c.changed_at, c.position
    )::name_registry.change
$$;

CREATE OR REPLACE FUNCTION helper.as_claim(c name_registry.claims)
RETURNS name_registry.claim LANGUAGE sql STABLE AS $$
    SELECT ROW(
        c.namespace, CASE WHEN helper.is_bar(c.kind, c.owner) THEN 'barred' ELSE c.kind::text END,
        c.name, c.name_key, c.look_key, CASE WHEN helper.is_account(c.actor) THEN c.actor END, c.owner,
        c.ends_at, c.end_is_secret, c.placed_by, c.reason
    )::name_registry.claim
$$;

CREATE OR REPLACE FUNCTION helper.as_claim(o name_registry.owners)
RETURNS name_registry.claim LANGUAGE sql STABLE AS $$
    SELECT ROW(
        o.namespace, o.state::text, o.name, o.name_key, o.look_key, NULL, o.owner, NULL, false, NULL, NULL
    )::name_registry.claim
$$;
