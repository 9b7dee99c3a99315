-- Forgets every name. `migrate` never runs this; it is the last step of leaving the registry.
DROP SCHEMA name_registry CASCADE;
