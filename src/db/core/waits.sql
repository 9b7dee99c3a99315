-- One limit covers all the waits of a call. `lock_timeout` holds what is left of it, and is put
-- back when the routine returns.
--
-- PostgreSQL starts that timeout afresh whenever a row passes to another holder, and lets newcomers
-- overtake. So a write first queues for a ticket, an advisory lock, which is fair and is one wait.
-- Tickets only set the order. The rows keep writers apart, with or without them.

-- How every routine that can wait begins. It also keeps a tally of the transaction's calls.
CREATE OR REPLACE FUNCTION helper.limit_waits(p_wait integer) RETURNS text LANGUAGE sql AS $$
    SELECT set_config('lock_timeout', greatest(p_wait, 1)::text, true)
        || set_config('name_registry.calls', left(concat(current_setting('name_registry.calls', true), '|'), 17), true)
$$;

CREATE OR REPLACE FUNCTION helper.wait_left() RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT round(date_part('epoch', current_setting('lock_timeout')::interval) * 1000)::integer
$$;

CREATE OR REPLACE FUNCTION helper.spend_wait(p_since timestamptz) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_spent integer := date_part('epoch', clock_timestamp() - p_since) * 1000;
BEGIN
    PERFORM set_config('lock_timeout', greatest(helper.wait_left() - v_spent, 1)::text, true);
END $$;

-- Tickets live in shared memory, so a transaction that makes many calls goes on without more.
CREATE OR REPLACE FUNCTION helper.takes_tickets() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT octet_length(current_setting('name_registry.calls')) <= 16
$$;

CREATE OR REPLACE FUNCTION helper.stop_taking_tickets() RETURNS text LANGUAGE sql AS $$
    SELECT set_config('name_registry.calls', repeat('|', 17), true)
$$;

-- The ticket for a row in `locks`, or with 0 for the namespace's gates.
CREATE OR REPLACE FUNCTION helper.ticket(p_namespace text, p_target bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(p_namespace COLLATE "C", p_target)
$$;

CREATE OR REPLACE FUNCTION helper.queue_for(p_ticket bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_since timestamptz := clock_timestamp();
BEGIN
    PERFORM pg_advisory_xact_lock(p_ticket);
    PERFORM helper.spend_wait(v_since);
END $$;

-- Whether another transaction has the ticket. Leaving the block by an error gives the ticket back.
CREATE OR REPLACE FUNCTION helper.is_ticket_taken(p_ticket bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF pg_try_advisory_xact_lock_shared(p_ticket) THEN
        RAISE no_data_found;
    END IF;
    RETURN true;
EXCEPTION WHEN no_data_found THEN
    RETURN false;
END $$;
