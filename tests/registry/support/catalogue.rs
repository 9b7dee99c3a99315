//! Everything that PostgreSQL knows about the registry's schema, to compare two databases by.

use std::collections::BTreeSet;

use diesel::dsl::sql;
use diesel::sql_types::{Array, Text};

use crate::game::*;

const CATALOGUE: &str = "
    WITH relations AS (SELECT * FROM pg_class WHERE relnamespace = 'name_registry'::regnamespace)
    SELECT concat_ws(' ', pg_get_functiondef(oid), proacl) FROM pg_proc
    WHERE pronamespace = 'name_registry'::regnamespace
    UNION ALL
    SELECT concat_ws(' ', relname, relkind, relreplident, reloptions, pg_get_indexdef(oid), pg_get_viewdef(oid))
    FROM relations
    UNION ALL
    SELECT concat_ws(' ', relname, attnum, attname, format_type(atttypid, atttypmod), attcollation::regcollation,
                     attnotnull, attstattarget, pg_get_expr(adbin, adrelid))
    FROM relations
    JOIN pg_attribute ON attrelid = relations.oid AND attnum > 0
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    UNION ALL
    SELECT concat_ws(' ', conname, pg_get_constraintdef(oid)) FROM pg_constraint
    WHERE connamespace = 'name_registry'::regnamespace
    UNION ALL
    SELECT pg_get_triggerdef(pg_trigger.oid) FROM relations JOIN pg_trigger ON tgrelid = relations.oid
    UNION ALL
    SELECT concat_ws(' ', typname, typtype,
                     ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = pg_type.oid ORDER BY enumsortorder))
    FROM pg_type WHERE typnamespace = 'name_registry'::regnamespace
    UNION ALL
    SELECT ledger::text FROM name_registry.ledger";

pub fn lines(conn: &mut PgConnection, query: &str) -> BTreeSet<String> {
    let lines = sql::<Array<Text>>(&format!("ARRAY({query})"));
    diesel::select(lines).get_result::<Vec<String>>(conn).unwrap().into_iter().collect()
}

pub fn of(conn: &mut PgConnection) -> BTreeSet<String> {
    lines(conn, CATALOGUE)
}

#[track_caller]
pub fn assert_is_fresh(conn: &mut PgConnection) {
    let fresh = of(&mut crate::database::TestDatabase::migrated().connect());
    let differences: Vec<_> = of(conn).symmetric_difference(&fresh).cloned().collect();
    assert_eq!(differences, [""; 0]);
}
