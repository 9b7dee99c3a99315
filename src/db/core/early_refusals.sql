-- A name that committed rows show as unavailable is refused with no lock and no write. So a crowd
-- after one name costs reads, and nobody waits for a transaction that hangs.

-- Whether a refusal that was just found without locks may be the answer. The request is looked for
-- after the obstacle, so an obstacle that is this request's own success is never reported.
CREATE OR REPLACE FUNCTION helper.may_refuse_early(
    p_namespace  text,
    p_key_scheme text,
    p_actor      text,
    p_request_id text
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    -- The long way round gives a standby its error, a repeated request its replay, and a closed
    -- namespace its answer.
    IF current_setting('transaction_read_only') = 'on' THEN
        RETURN false;
    END IF;

    IF p_request_id IS NOT NULL THEN
        PERFORM FROM name_registry.requests
        WHERE namespace = p_namespace AND actor = p_actor AND request_id = p_request_id;
        IF FOUND THEN
            RETURN false;
        END IF;
    END IF;

    PERFORM FROM name_registry.gates WHERE namespace = p_namespace AND gate = 0 AND open_to = p_key_scheme;
    RETURN FOUND;
END $$;

CREATE OR REPLACE FUNCTION helper.bearer(p_namespace text, p_name_key text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_owner text;
BEGIN
    SELECT owner INTO v_owner FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_name_key AND state = 'current';
    RETURN v_owner;
END $$;

-- For a player, this comes before anything else.
CREATE OR REPLACE FUNCTION helper.is_anothers(p_namespace text, p_owner text, p_wanted name_registry.wanted)
RETURNS boolean LANGUAGE sql AS $$
    SELECT NOT helper.needs_tag(p_wanted.form) AND helper.bearer(p_namespace, p_wanted.name_key) <> coalesce(p_owner, '')
$$;

-- The refusal of a creation or a rename, if its name is unavailable and that may be said at once.
CREATE OR REPLACE FUNCTION helper.early_refusal(
    p_namespace  text,
    p_rules      name_registry.rules,
    p_subject    name_registry.subject,
    p_wanted     name_registry.wanted,
    p_request_id text,
    p_seeker     text DEFAULT 'player'
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_now   timestamptz := clock_timestamp();
    v_reply name_registry.reply;
BEGIN
    IF NOT helper.is_exact(p_wanted.form) THEN
        RETURN NULL;
    END IF;

    IF p_seeker = 'player' AND helper.is_anothers(p_namespace, p_subject.owner, p_wanted) THEN
        v_reply := helper.answer('taken');
    ELSIF (helper.obstacle(p_namespace, p_subject.actor, p_subject.owner, p_wanted, v_now, p_seeker)).outcome IS NOT NULL THEN
        v_reply := helper.naming_refusal(
            p_rules, p_subject, helper.owner_row(p_namespace, p_subject.owner), p_wanted, v_now, p_seeker
        );
    END IF;

    IF v_reply.outcome IS NOT NULL
        AND helper.may_refuse_early(p_namespace, p_rules.key_scheme, p_subject.actor, p_request_id)
    THEN
        RETURN v_reply;
    END IF;
    RETURN NULL;
END $$;
