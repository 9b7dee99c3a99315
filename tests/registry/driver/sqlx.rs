//! A host on sqlx, with a pool.

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgPoolOptions;
use sqlx::{Error as DriverError, PgPool as Pool, Postgres};

use crate::game::*;

type Connection = PoolConnection<Postgres>;

fn pool(url: &str) -> Pool {
    PgPoolOptions::new().max_connections(2).connect_lazy(url).unwrap()
}

async fn take(pool: &Pool) -> Connection {
    pool.acquire().await.unwrap()
}

async fn connect(url: &str) -> Connection {
    take(&pool(url)).await
}

macro_rules! execute {
    ($conn:expr, $sql:expr) => {{
        let conn: &mut sqlx::PgConnection = $conn;
        sqlx::raw_sql(sqlx::AssertSqlSafe::<&str>($sql)).execute(conn).await.map(drop)
    }};
}
macro_rules! in_transaction {
    ($conn:expr, |$tx:ident| $work:expr) => {
        async {
            let mut transaction = sqlx::Connection::begin(&mut **$conn).await?;
            let $tx = &mut *transaction;
            let value = $work?;
            transaction.commit().await?;
            Ok::<_, Error>(value)
        }
        .await
    };
}

async_host!(name_registry::driver::Sqlx);

#[tokio::test]
async fn a_query_of_the_hosts_that_lacks_a_value_is_no_lost_connection() {
    let game = Game::new();
    let error =
        sqlx::query("SELECT $1::text").execute(&pool(&game.database.url())).await.unwrap_err();
    assert_eq!(error.as_database_error().unwrap().code().unwrap(), "08P01");
    assert_eq!(Error::from(error).code(), "database");
}

#[tokio::test]
async fn a_pool_with_no_connection_to_give_is_retryable() {
    let game = Game::new();
    let options = PgPoolOptions::new().max_connections(1).acquire_timeout(HOUR / 3600);
    let pool = options.connect_lazy(&game.database.url()).unwrap();
    let _only_one = pool.acquire().await;
    assert!(Error::from(pool.acquire().await.unwrap_err()).is_retryable());
}
