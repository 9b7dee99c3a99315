-- For the trigger that `schema::set_notifications` adds. PostgreSQL sends one notification for all of
-- a transaction's changes in a namespace, and only if that commits.
CREATE OR REPLACE FUNCTION name_registry.notify_of_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('name_registry', NEW.namespace);
    RETURN NEW;
END $$;
