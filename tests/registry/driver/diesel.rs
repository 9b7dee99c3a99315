//! A host on diesel's blocking connections.

use diesel::connection::{CacheSize, Connection as _};
use diesel::result::Error as DriverError;
use name_registry::PgNameRegistry as Names;
use name_registry::schema::{distribute, migrate, pending_sql, set_notifications, verify};

use crate::game::*;
use crate::pgbouncer::PgBouncer;

type Connection = PgConnection;

fn connect(url: &str) -> std::future::Ready<Connection> {
    std::future::ready(crate::database::connect(url))
}

macro_rules! wait {
    ($call:expr) => {
        $call
    };
}
macro_rules! execute {
    ($conn:expr, $sql:expr) => {
        diesel::connection::SimpleConnection::batch_execute($conn, $sql)
    };
}
macro_rules! in_transaction {
    ($conn:expr, |$tx:ident| $work:expr) => {
        diesel::Connection::transaction::<_, Error, _>($conn, |$tx| $work)
    };
}
macro_rules! retried {
    ($retry:expr, $conn:expr, |$tx:ident| $work:expr) => {
        $retry.transaction($conn, |$tx| $work)
    };
}
macro_rules! once {
    ($conn:expr, $effect:expr, $event:expr, |$tx:ident| $work:expr) => {
        name_registry::effect::once($conn, $effect, $event, |$tx| $work)
    };
}
macro_rules! answer {
    ($verdict:expr) => {
        $verdict
    };
}

#[path = "every_driver.rs"]
mod every_driver;
#[path = "every_operation.rs"]
mod every_operation;

#[tokio::test(flavor = "multi_thread", worker_threads = 8)]
#[ignore = "needs PGBOUNCER, the path of that program"]
async fn with_its_cache_off_it_works_through_any_pgbouncer() {
    let pgbouncer = PgBouncer::forgetting_statements();
    let connect = async || {
        let mut conn = connect(&pgbouncer.url).await;
        conn.set_prepared_statement_cache_size(CacheSize::Disabled);
        conn
    };
    every_driver::eight_clients_play(connect).await;
}
