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
        -- A first copy that is still to commit may have passed before the obstacle was there.
        IF helper.is_ticket_taken(helper.ticket(p_namespace, helper.actor_lock(p_actor))) THEN
            RETURN false;
        END IF;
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

-- What keeps the subject from a name that it does not bear. This comes before any other refusal. A null
-- is no yes, since it may miss an import's claim and takes no lock.
--
-- It is `obstacle`, but it looks in one index at a time and stops at a row that settles the matter. A
-- statement that is never reached costs nothing, where each branch of a UNION has to be set up.
CREATE OR REPLACE FUNCTION helper.early_obstacle(
    p_namespace text,
    p_actor     text,
    p_owner     text,
    p_wanted    name_registry.wanted,
    p_seeker    text DEFAULT 'player'
) RETURNS name_registry.reply LANGUAGE plpgsql AS $$
DECLARE
    v_is_rivals boolean;
BEGIN
    SELECT owner IS DISTINCT FROM p_owner INTO v_is_rivals FROM name_registry.owners
    WHERE namespace = p_namespace AND name_key = p_wanted.name_key AND state = 'current';
    IF helper.is_whole(p_wanted.form) IS NOT TRUE THEN
        -- An owner that has this name part keeps its tag, and so asks for the name that it bears.
        RETURN CASE WHEN helper.needs_tag(p_wanted.form)
                     AND helper.without_tag((helper.owner_row(p_namespace, p_owner)).name_key) IS DISTINCT FROM p_wanted.name_key
                    THEN helper.find_obstacle(p_namespace, p_actor, p_owner, p_wanted, clock_timestamp(), p_seeker, '{}') END;
    ELSIF FOUND THEN
        RETURN CASE WHEN v_is_rivals THEN helper.answer('taken') END;
    END IF;

    IF strpos(p_wanted.name_key, '#') = 0 THEN
        SELECT kind = 'reserved' AND ends_at > clock_timestamp() AND (actor = p_actor OR owner = p_owner) IS NOT TRUE
        INTO v_is_rivals FROM name_registry.claims WHERE namespace = p_namespace AND name_key = p_wanted.name_key;
        -- Only a hold on the name could excuse a look-alike.
        IF NOT FOUND THEN
            SELECT owner IS DISTINCT FROM p_owner INTO v_is_rivals FROM name_registry.owners
            WHERE namespace = p_namespace AND look_key = p_wanted.look_key AND state = 'current';
        END IF;
        IF v_is_rivals THEN
            RETURN helper.answer('taken');
        ELSIF NOT FOUND THEN
            PERFORM FROM name_registry.claims WHERE namespace = p_namespace AND look_key = p_wanted.look_key;
            IF NOT FOUND AND p_wanted.form = 'exact' THEN
                RETURN NULL;
            END IF;
        END IF;
    END IF;
    RETURN helper.find_obstacle(p_namespace, p_actor, p_owner, p_wanted, clock_timestamp(), p_seeker, '{}');
END $$;
