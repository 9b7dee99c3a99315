//! Databases and servers of each release, made from the frozen files in `tests/fixtures`.

use serde_json::Value;

use crate::database::TestDatabase;
use crate::game::*;

/// What each release installs.
pub const FIRST: &str = include_str!("../../fixtures/install-1.sql");
pub const SECOND: &str = include_str!("../../fixtures/install-2.sql");
pub const THIRD: &str = include_str!("../../fixtures/install-3.sql");

const DUMP: &str = include_str!("../../fixtures/format-1.sql");
/// 0.2.0 takes these too.
const STATEMENTS: &str = include_str!("../../fixtures/statements-1.sql");

pub fn install(release: &str, database: TestDatabase) -> TestDatabase {
    database.connect().batch_execute(release).unwrap();
    database
}

/// It has a row of every kind, and deadlines a century away.
pub fn first_with_rows() -> TestDatabase {
    let database = install(FIRST, TestDatabase::empty());
    let rows = &DUMP[DUMP.find("INSERT INTO").unwrap()..];
    let rows = &rows[..rows.find("ALTER TABLE").unwrap()];

    let conn = &mut database.connect();
    conn.batch_execute("DELETE FROM name_registry.ledger WHERE entry <> 'routines'").unwrap();
    conn.batch_execute(rows).unwrap();
    database
}

pub fn second_with(rows: &str) -> TestDatabase {
    install(rows, install(SECOND, TestDatabase::empty()))
}

pub type Upgrade = fn(&mut PgConnection);

pub const BY_MIGRATE: Upgrade = |conn| schema::migrate(conn).unwrap();
pub const BY_SCRIPT: Upgrade = |conn| {
    let script = schema::pending_sql(conn).unwrap().unwrap();
    conn.batch_execute(&script).unwrap();
};

/// A query for the rows of the tables whose meaning no migration has changed, in the columns that they have
/// now. Of `claims`, it has what stays of the columns that hosts may read.
const QUERY_FOR_ROWS: &str = "
    SELECT string_agg(query, ' UNION ALL ') FROM (
        SELECT format('SELECT ROW(%L, %s)::text FROM name_registry.%1$I', table_name, string_agg(quote_ident(column_name), ', '))
        FROM information_schema.columns
        WHERE table_schema = 'name_registry' AND table_name NOT IN ('ledger', 'gates', 'locks', 'claims')
          AND (table_name, column_name) <> ('requests', 'generation')
        GROUP BY table_name
        UNION ALL
        SELECT $$SELECT ROW(namespace, name, name_key, owner, ends_at, CASE WHEN octet_length(actor) BETWEEN 1 AND 128 THEN actor END)::text
                 FROM name_registry.claims WHERE kind::text <> 'lost'$$
    ) AS tables (query)";

/// Upgrades, and checks that every row is kept and that the catalogue is that of a fresh database.
#[track_caller]
pub fn upgrade_whole(database: &TestDatabase, upgrade: impl FnOnce(&mut PgConnection)) {
    let conn = &mut database.connect();
    let rows = text(conn, QUERY_FOR_ROWS);
    let before = crate::catalogue::lines(conn, &rows);
    assert!(before.len() > 80);
    assert_eq!(code(schema::verify(conn)), "not_migrated");

    upgrade(conn);
    schema::verify(conn).unwrap();
    assert_eq!(schema::pending_sql(conn).unwrap(), None);
    assert_eq!(crate::catalogue::lines(conn, &rows), before);
    crate::catalogue::assert_is_fresh(conn);
}

/// A session that makes every call.
pub fn statements() -> impl Iterator<Item = &'static str> {
    STATEMENTS.lines().filter_map(|line| line.strip_suffix(';'))
}

/// Returns the rows of a statement, with each composite value as an object.
pub fn send(conn: &mut PgConnection, statement: &str) -> Result<Value> {
    if !statement.starts_with("SELECT") {
        conn.batch_execute(statement)?;
        return Ok(Value::Null);
    }
    let rows = format!("(SELECT coalesce(json_agg(t), '[]')::text FROM ({statement}) AS t)");
    let rows: String =
        diesel::select(diesel::dsl::sql::<diesel::sql_types::Text>(&rows)).get_result(conn)?;
    Ok(serde_json::from_str(&rows).unwrap())
}

/// One of the two statements by which 0.1.0 creates a character in world 1. Returns the outcome.
fn create_step(conn: &mut PgConnection, routine: &str, id: i64, name: &str) -> Result<String> {
    let start = format!("SELECT name_registry.{routine}(");
    let statement = statements()
        .find(|statement| statement.starts_with(&start))
        .unwrap()
        .replace("'w1:character'", "'world-1:character'")
        .replace("ROW('1'::text, 'character:1'", &format!("ROW('{id}'::text, 'character:{id}'"))
        .replace("'Arin'", &format!("'{name}'"))
        .replace("'arin'", &format!("'{name}'"));
    Ok(send(conn, &statement)?[0][routine]["outcome"].as_str().unwrap().to_owned())
}

/// The name must be its own keys, as one in Hangul is.
pub fn reserve(conn: &mut PgConnection, id: i64, name: &str) -> Result<String> {
    create_step(conn, "reserve", id, name)
}

pub fn commit(conn: &mut PgConnection, id: i64) -> Result<String> {
    create_step(conn, "commit", id, "")
}

/// What 0.1.0's `schema::distribute` does.
pub fn distribute(release: &str, conn: &mut PgConnection) {
    let tables = include_str!("../../../src/schema/sql/distribute_tables.sql");
    let routines = &release[release.find("CREATE OR REPLACE FUNCTION").unwrap()..];
    // The routines of 0.2.0 end by dropping the functions that are listed here.
    let left_over = "SET LOCAL name_registry.functions_before = '{}';";
    conn.batch_execute(&format!("BEGIN; {left_over} {tables} {routines}")).unwrap();
}
