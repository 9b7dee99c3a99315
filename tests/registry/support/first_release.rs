//! Databases and servers of 0.1.0, made from the frozen files in `tests/fixtures`.

use serde_json::Value;

use crate::database::TestDatabase;
use crate::game::*;

pub const INSTALL: &str = include_str!("../../fixtures/install-1.sql");
const DUMP: &str = include_str!("../../fixtures/format-1.sql");
const STATEMENTS: &str = include_str!("../../fixtures/statements-1.sql");

pub fn install(database: TestDatabase) -> TestDatabase {
    database.connect().batch_execute(INSTALL).unwrap();
    database
}

/// It has a row of every kind, and deadlines a century away.
pub fn with_rows() -> TestDatabase {
    let database = install(TestDatabase::empty());
    let rows = &DUMP[DUMP.find("INSERT INTO").unwrap()..];
    let rows = &rows[..rows.find("ALTER TABLE").unwrap()];

    let conn = &mut database.connect();
    conn.batch_execute("DELETE FROM name_registry.ledger WHERE entry <> 'routines'").unwrap();
    conn.batch_execute(rows).unwrap();
    database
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
pub fn distribute(conn: &mut PgConnection) {
    let tables = include_str!("../../../src/schema/sql/distribute_tables.sql");
    let routines = &INSTALL[INSTALL.find("CREATE OR REPLACE FUNCTION").unwrap()..];
    conn.batch_execute(&format!("BEGIN; {tables} {routines}")).unwrap();
}
