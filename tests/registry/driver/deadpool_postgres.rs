//! A host on tokio-postgres, with deadpool's pool. It has the macros of its parent.

use deadpool_postgres::{Client as Connection, Manager, Pool};
use tokio_postgres::{Error as DriverError, NoTls};

fn pool(url: &str) -> Pool {
    Pool::builder(Manager::new(url.parse().unwrap(), NoTls)).max_size(2).build().unwrap()
}

async fn take(pool: &Pool) -> Connection {
    pool.get().await.unwrap()
}

async fn connect(url: &str) -> Connection {
    take(&pool(url)).await
}

async_host!(name_registry::driver::TokioPostgres);
