//! A server of the first release keeps working on an upgraded database.

use serde_json::Value;

use crate::database::TestDatabase;
use crate::{catalogue, first_release};

/// Blanks what differs from run to run, and notes the latest UUID.
fn blank_chance(value: &mut Value, latest_id: &mut String) {
    match value {
        Value::String(text) if uuid::Uuid::try_parse(text).is_ok() => {
            *latest_id = std::mem::replace(text, "an id".to_owned());
        }
        Value::String(text) if chrono::DateTime::parse_from_rfc3339(text).is_ok() => {
            "a time".clone_into(text);
        }
        Value::String(text) if text.contains('#') => "a placeholder".clone_into(text),
        // 0.1.0 reads no text from either.
        Value::Array(items) if items == &[Value::Null] => *value = Value::Null,
        Value::Array(items) => items.iter_mut().for_each(|item| blank_chance(item, latest_id)),
        Value::Object(fields) => {
            if fields.get("outcome").is_some_and(|outcome| outcome == "rate_limited") {
                fields["numbers"][0] = "a wait".into();
            }
            fields.values_mut().for_each(|field| blank_chance(field, latest_id));
        }
        _ => {}
    }
}

fn replies(database: &TestDatabase) -> Vec<Value> {
    let (conn, mut latest_id) = (&mut database.connect(), String::new());
    let reply_to = |statement: &str| {
        let mut reply = first_release::send(conn, &statement.replace("{id}", &latest_id))
            .unwrap_or_else(|error| panic!("{statement}: {error:?}"));
        blank_chance(&mut reply, &mut latest_id);
        if let Some(Value::Array(texts)) = reply.pointer_mut("/0/import_open/texts") {
            // 0.1.0 reads only the first.
            texts.truncate(1);
        }
        if let Some(lock_rows) = reply.pointer_mut("/0/sweep/numbers/3") {
            *lock_rows = "as many as other tests' snapshots allow".into();
        }
        reply
    };
    first_release::statements().map(reply_to).collect()
}

#[test]
fn every_statement_gets_the_reply_that_it_got_before_the_upgrade() {
    let before = replies(&first_release::install(TestDatabase::empty()));
    let after = replies(&first_release::install(TestDatabase::empty()).migrate());

    for (statement, (before, after)) in first_release::statements().zip(before.iter().zip(&after)) {
        if statement.contains(r#""ledger""#) {
            // What 0.1.0 makes of the ledger: it has its migration and routines at least as new.
            let revision = |entry| {
                let mut rows = after.as_array().unwrap().iter();
                rows.find(|row| row["entry"] == entry).and_then(|row| row["revision"].as_i64())
            };
            assert!(revision("20261231000000") >= Some(0) && revision("routines") >= Some(1));
        } else {
            assert_eq!(before, after, "{statement}");
        }
    }
}

/// Every routine without the arguments that have defaults, and every composite type.
const INTERFACE: &str = r"
    SELECT replace(line, 'name_registry.', '') FROM (
        SELECT format('%s(%s) -> %s', proname,
                      regexp_replace(pg_get_function_arguments(oid), ', [^,]+ DEFAULT [^,]+', '', 'g'),
                      pg_get_function_result(oid))
        FROM pg_proc WHERE pronamespace = 'name_registry'::regnamespace
        UNION ALL
        SELECT format('type %s(%s)', relname, string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum))
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'name_registry'::regnamespace AND relkind = 'c'
        GROUP BY relname
    ) AS interface (line)";

#[test]
fn its_routines_keep_their_arguments_and_results() {
    let today = catalogue::lines(&mut TestDatabase::migrated().connect(), INTERFACE);
    // On Citus, 0.1.0 calls this one too.
    let released = include_str!("../../fixtures/interface-1.txt")
        .lines()
        .chain(["is_distributed() -> boolean"]);
    assert_eq!(released.filter(|line| !today.contains(*line)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_columns_that_it_decodes_keep_their_types() {
    let columns = "SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable)
                   FROM information_schema.columns WHERE table_schema = 'name_registry'";
    let database = first_release::install(TestDatabase::empty());
    let released = catalogue::lines(&mut database.connect(), columns);
    let today = catalogue::lines(&mut database.migrate().connect(), columns);
    assert_eq!(released.difference(&today).collect::<Vec<_>>(), [""; 0]);
}
