//! One suite on every driver. Each module here says how its host connects, waits and runs a transaction,
//! and then takes the tests of `every_driver.rs`, and those of `futures.rs` if it is async.

#![allow(clippy::duplicate_mod, reason = "the same tests are compiled for each driver")]

/// What the async drivers' hosts have in common.
macro_rules! async_host {
    ($marker:ty) => {
        use name_registry::AsyncPgNameRegistry as Names;
        use name_registry::schema::{
            distribute_async as distribute, migrate_async as migrate,
            pending_sql_async as pending_sql, set_notifications_async as set_notifications,
            verify_async as verify,
        };

        type Marker = $marker;

        macro_rules! wait {
            ($call:expr) => {
                $call.await
            };
        }
        macro_rules! retried {
            ($retry:expr, $conn:expr, |$tx:ident| $work:expr) => {
                $retry.transaction_async($conn, async |$tx| $work).await
            };
        }
        macro_rules! once {
            ($conn:expr, $effect:expr, $event:expr, |$tx:ident| $work:expr) => {
                name_registry::effect::once_async($conn, $effect, $event, async |$tx| $work).await
            };
        }
        macro_rules! answer {
            ($verdict:expr) => {
                std::future::ready($verdict)
            };
        }

        #[path = "every_driver.rs"]
        mod every_driver;
        #[path = "every_operation.rs"]
        mod every_operation;
        #[path = "futures.rs"]
        mod futures;
    };
}

mod diesel;
mod diesel_async;
mod sqlx;
mod tokio_postgres;

#[test]
fn the_suite_calls_every_operation() {
    let suite = [include_str!("every_driver.rs"), include_str!("every_operation.rs")].concat();
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders = source.read_dir().unwrap().flat_map(|entry| entry.unwrap().path().read_dir());
    let files = folders.flatten().flat_map(|entry| std::fs::read_to_string(entry.unwrap().path()));

    let mut operations = Vec::new();
    for file in files {
        let blocks =
            ["\noperations! {", "\nplayers_path! {"].map(|start| file.split(start).skip(1));
        for block in blocks.into_iter().flatten().filter_map(|rest| rest.split("\n}").next()) {
            let names =
                block.split("\n    fn ").skip(1).filter_map(|rest| rest.split(['(', '<']).next());
            operations.extend(names.map(str::to_owned));
        }
    }
    assert!(operations.len() > 50, "{operations:?}");
    operations.retain(|name| !suite.contains(&format!("names.{name}(")));
    assert_eq!(operations, [""; 0]);
}
