-- Every change goes through here: it saves the owner's next version and its step of history.
-- `p_wanted` is the name that the owner has afterwards or, with `p_released`, keeps for a restore.
CREATE OR REPLACE FUNCTION name_registry.write_change(
    p_before     name_registry.owners,
    p_kind       name_registry.change_kind,
    p_wanted     name_registry.wanted,
    p_actor      text,
    p_reason     text DEFAULT NULL,
    p_peer       name_registry.owners DEFAULT NULL,
    p_generation uuid DEFAULT NULL,
    p_released   boolean DEFAULT false
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    o name_registry.owners := p_before;
    c name_registry.changes;
BEGIN
    o.version := coalesce(greatest(p_before.version, p_peer.version), 0) + 1;
    -- Read after every check, so that whoever freed this name has an earlier time.
    o.changed_at := greatest(clock_timestamp(), p_before.changed_at + interval '1 microsecond');
    o.renamed_at := CASE WHEN p_kind = 'renamed' THEN o.changed_at
                         ELSE greatest(p_before.renamed_at, p_peer.renamed_at) END;
    o.state := CASE WHEN p_released THEN 'released'::name_registry.owner_state
                    WHEN p_kind = 'moved_out' THEN 'moved'
                    WHEN p_kind = 'erased' THEN 'erased'
                    ELSE 'current' END;
    o.name := p_wanted.name;
    o.name_key := p_wanted.name_key;
    o.look_key := p_wanted.look_key;
    o.needs_name := p_wanted.form IS NOT DISTINCT FROM 'placeholder';
    IF p_released THEN
        p_wanted := NULL;
    END IF;

    IF p_before.version IS NULL THEN
        INSERT INTO name_registry.owners VALUES (o.*);
    ELSE
        UPDATE name_registry.owners
        SET version = o.version, changed_at = o.changed_at, renamed_at = o.renamed_at,
            state = o.state, needs_name = o.needs_name,
            name = o.name, name_key = o.name_key, look_key = o.look_key
        WHERE namespace = o.namespace AND owner = o.owner;
    END IF;

    -- An owner that arrives had no name here, but its history shows what it bore.
    IF p_kind IN ('moved_in', 'imported', 'merged') THEN
        p_before := p_peer;
    ELSIF p_kind = 'erased' THEN
        p_before := NULL;
    END IF;
    c := ROW(
        o.version, o.changed_at, NULL::bigint, p_kind, o.needs_name AND o.state = 'current',
        o.namespace, o.owner, p_before.name, p_before.name_key, p_wanted.name, p_wanted.name_key,
        p_actor, p_reason, p_peer.namespace, p_peer.owner, p_generation
    );
    INSERT INTO name_registry.changes VALUES (c.*);

    DELETE FROM name_registry.claims
    WHERE namespace = o.namespace AND owner = o.owner
      AND (kind <> 'former' OR name_key = p_wanted.name_key);

    RETURN name_registry.answer('applied', p_changes => ARRAY[name_registry.as_change(c)]);
END $$;

-- Uses up the actor's own reservation and holds on a name that it has just taken. A locked row
-- is being deleted already, and waiting for it could deadlock.
CREATE OR REPLACE FUNCTION name_registry.use_up_claims(p_namespace text, p_actor text, p_name_key text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_kind name_registry.claim_kind;
BEGIN
    FOR v_kind IN
        SELECT kind FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_name_key AND actor = p_actor
        FOR UPDATE SKIP LOCKED
    LOOP
        DELETE FROM name_registry.claims
        WHERE namespace = p_namespace AND name_key = p_name_key AND kind = v_kind AND actor = p_actor;
    END LOOP;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION name_registry.put_hold(
    p_namespace text,
    p_kind      name_registry.claim_kind,
    p_wanted    name_registry.wanted,
    p_actor     text,
    p_ends_at   timestamptz,
    p_owner     text DEFAULT NULL,
    p_secret    boolean DEFAULT false,
    p_placed_by text DEFAULT NULL,
    p_reason    text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO name_registry.claims (
        namespace, kind, name, name_key, look_key,
        actor, owner, ends_at, end_is_secret, placed_by, reason
    ) VALUES (
        p_namespace, p_kind, p_wanted.name, p_wanted.name_key, p_wanted.look_key,
        p_actor, p_owner, p_ends_at, p_secret, p_placed_by, p_reason
    )
    ON CONFLICT (namespace, name_key, kind, actor) DO UPDATE
    SET name = excluded.name, look_key = excluded.look_key, owner = excluded.owner,
        ends_at = excluded.ends_at, end_is_secret = excluded.end_is_secret,
        placed_by = excluded.placed_by, reason = excluded.reason;
END $$;

-- Keeps the name that an owner has just left for the actor, if the rules say so.
CREATE OR REPLACE FUNCTION name_registry.hold_old_name(
    p_rules  name_registry.rules,
    p_actor  text,
    p_before name_registry.owners,
    p_kind   name_registry.claim_kind
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF p_rules.hold IS NULL OR p_before.needs_name THEN
        RETURN;
    END IF;

    -- Only the latest, or renaming again and again would hoard names.
    DELETE FROM name_registry.claims
    WHERE namespace = p_before.namespace AND owner = p_before.owner AND kind = p_kind;

    PERFORM name_registry.put_hold(
        p_before.namespace, p_kind, name_registry.name_of(p_before), p_actor,
        clock_timestamp() + p_rules.hold, p_before.owner, p_rules.hold_is_secret
    );
END $$;

-- A player's creation or rename, after every check has passed.
CREATE OR REPLACE FUNCTION name_registry.take_name(
    p_rules      name_registry.rules,
    p_actor      text,
    p_before     name_registry.owners,
    p_wanted     name_registry.wanted,
    p_generation uuid DEFAULT NULL
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_reply name_registry.reply := name_registry.write_change(
        p_before,
        CASE WHEN p_before.version IS NULL THEN 'created'::name_registry.change_kind ELSE 'renamed' END,
        p_wanted, p_actor, p_generation => p_generation
    );
    v_used boolean := name_registry.use_up_claims(p_before.namespace, p_actor, p_wanted.name_key);
BEGIN
    IF p_rules.hold IS NOT NULL AND p_before.name_key <> p_wanted.name_key THEN
        PERFORM name_registry.hold_old_name(p_rules, p_actor, p_before, 'former');
    END IF;
    RETURN v_reply;
END $$;

-- The owner under every id that transfers and merges have given it, in lock order.
CREATE OR REPLACE FUNCTION name_registry.lineage(p_namespace text, p_owner text)
RETURNS TABLE (in_namespace text, as_owner text) LANGUAGE plpgsql AS $$
DECLARE
    v_namespaces text[] := ARRAY[p_namespace];
    v_owners     text[] := ARRAY[p_owner];
    v_next       integer := 1;
    v_namespace  text;
    v_owner      text;
    v            record;
BEGIN
    WHILE v_next <= cardinality(v_owners) LOOP
        v_namespace := v_namespaces[v_next];
        v_owner := v_owners[v_next];
        v_next := v_next + 1;
        FOR v IN
            SELECT peer_namespace AS namespace, peer_owner AS owner
            FROM name_registry.changes
            WHERE namespace = v_namespace AND owner = v_owner AND peer_namespace IS NOT NULL
            UNION ALL
            SELECT namespace, owner
            FROM name_registry.changes
            WHERE peer_namespace = v_namespace AND peer_owner = v_owner
        LOOP
            CONTINUE WHEN (v.namespace, v.owner) IN (SELECT * FROM unnest(v_namespaces, v_owners));
            v_namespaces := v_namespaces || v.namespace;
            v_owners := v_owners || v.owner;
        END LOOP;
    END LOOP;

    RETURN QUERY
    SELECT n, o FROM unnest(v_namespaces, v_owners) AS t (n, o) ORDER BY n COLLATE "C", o COLLATE "C";
END $$;

-- An id that an owner left behind is free only for that same owner, or two histories would mix.
CREATE OR REPLACE FUNCTION name_registry.is_coming_back(
    p_from name_registry.owners,
    p_to   name_registry.owners
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN p_to.state = 'moved'
        AND (p_to.namespace, p_to.owner) IN (SELECT * FROM name_registry.lineage(p_from.namespace, p_from.owner));
END $$;

-- The rows of several owners under all their ids, in lock order.
CREATE OR REPLACE FUNCTION name_registry.lineages(p_namespaces text[], p_owners text[])
RETURNS name_registry.owners[] LANGUAGE plpgsql AS $$
DECLARE
    v      record;
    v_rows name_registry.owners[] := '{}';
BEGIN
    FOR v IN
        SELECT DISTINCT l.in_namespace COLLATE "C" AS namespace, l.as_owner COLLATE "C" AS owner
        FROM unnest(p_namespaces, p_owners) AS t (namespace, owner),
             name_registry.lineage(t.namespace, t.owner) AS l
        ORDER BY 1, 2
    LOOP
        v_rows := v_rows || name_registry.owner_row(v.namespace, v.owner);
    END LOOP;
    RETURN v_rows;
END $$;
