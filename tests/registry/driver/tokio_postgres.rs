//! A host on a bare tokio-postgres client.

use tokio_postgres::{Client as Connection, Error as DriverError, NoTls};

use crate::pgbouncer::PgBouncer;

/// It opens a connection each time.
struct Pool(String);

fn pool(url: &str) -> Pool {
    Pool(url.to_owned())
}

async fn take(pool: &Pool) -> Connection {
    connect(&pool.0).await
}

async fn connect(url: &str) -> Connection {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}

macro_rules! execute {
    ($conn:expr, $sql:expr) => {
        $conn.batch_execute($sql).await
    };
}
macro_rules! in_transaction {
    ($conn:expr, |$tx:ident| $work:expr) => {
        async {
            let mut transaction = $conn.transaction().await?;
            let $tx = &mut transaction;
            let value = $work?;
            transaction.commit().await?;
            Ok::<_, Error>(value)
        }
        .await
    };
}

#[path = "deadpool_postgres.rs"]
mod pooled;

async_host!(name_registry::driver::TokioPostgres);

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PGBOUNCER, the path of that program"]
async fn it_works_through_any_pgbouncer() {
    let pgbouncer = PgBouncer::forgetting_statements();
    every_driver::eight_clients_play(async || connect(&pgbouncer.url).await).await;
}
