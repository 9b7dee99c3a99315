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
        c.namespace, helper.label(c.kind, c.owner, c.world),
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

CREATE OR REPLACE FUNCTION helper.as_hold_record(r name_registry.hold_records)
RETURNS name_registry.hold_record LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(
        r.id, r.recorded_at, r.namespace, r.is_lift, r.kind, r.name, r.account, r.owner, r.ends_at, r.actor, r.reason
    )::name_registry.hold_record
$$;

CREATE OR REPLACE FUNCTION helper.as_current_name(o name_registry.owners)
RETURNS name_registry.current_name LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(o.owner, o.name, o.needs_name, o.version)::name_registry.current_name
$$;
