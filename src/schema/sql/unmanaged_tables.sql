-- The host's tables that Citus does not manage. A driver's table of migrations is left out, because it is never written
-- together with a name.
SELECT c.oid::regclass::text AS name
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't'
  AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'name_registry')
  AND c.relname NOT IN ('__diesel_schema_migrations', '_sqlx_migrations')
  AND c.oid NOT IN (SELECT logicalrelid FROM pg_catalog.pg_dist_partition)
  AND c.oid NOT IN (SELECT objid FROM pg_catalog.pg_depend WHERE deptype = 'e')
  AND NOT pg_catalog.relation_is_a_known_shard(c.oid)
ORDER BY 1
