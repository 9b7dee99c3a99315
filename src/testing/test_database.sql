CREATE FUNCTION routine.is_test_database(p_deadline timestamptz) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM FROM name_registry.ledger WHERE entry = 'test_database';
    RETURN FOUND;
END $$;

-- Returns whether it is marked now. Another test may have marked it, and written to it since.
CREATE FUNCTION routine.mark_test_database(p_deadline timestamptz) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_limited boolean := helper.limit_waits(p_deadline);
BEGIN
    PERFORM FROM name_registry.namespaces LIMIT 1;
    IF NOT FOUND THEN
        INSERT INTO name_registry.ledger VALUES ('test_database', 0) ON CONFLICT DO NOTHING;
    END IF;
    RETURN routine.is_test_database(p_deadline);
END $$;
