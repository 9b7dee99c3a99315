//! A host on diesel-async, with a pool.

use diesel::result::Error as DriverError;
use diesel_async::pooled_connection::AsyncDieselConnectionManager;
use diesel_async::pooled_connection::deadpool;
use diesel_async::{AsyncConnection as _, AsyncPgConnection};

use crate::game::*;

type Connection = deadpool::Object<AsyncPgConnection>;
type Pool = deadpool::Pool<AsyncPgConnection>;

fn pool(url: &str) -> Pool {
    Pool::builder(AsyncDieselConnectionManager::new(url)).max_size(2).build().unwrap()
}

async fn take(pool: &Pool) -> Connection {
    pool.get().await.unwrap()
}

async fn connect(url: &str) -> Connection {
    take(&pool(url)).await
}

macro_rules! execute {
    ($conn:expr, $sql:expr) => {
        diesel_async::SimpleAsyncConnection::batch_execute($conn, $sql).await
    };
}
macro_rules! in_transaction {
    ($conn:expr, |$tx:ident| $work:expr) => {
        diesel_async::AsyncConnection::transaction::<_, Error, _>($conn, async |$tx| $work).await
    };
}

async_host!(name_registry::driver::DieselAsync);

#[tokio::test]
async fn the_trait_needs_no_marker_and_takes_a_pooled_connection() {
    async fn is_free<C>(names: &impl AsyncNameRegistry<C>, conn: &mut C) -> bool {
        names.check(conn, &world(1), "Arin").await.unwrap().is_available()
    }

    let game = Game::new();
    let conn = &mut connect(&game.database.url()).await;
    assert!(is_free(&Names::default(), conn).await);
    game.create(1, "Arin");
    assert!(!is_free::<AsyncPgConnection>(&Names::default(), conn).await);
}

#[tokio::test]
async fn a_test_transaction_counts_as_none() {
    let game = Game::new();
    let (names, world) = (Names::default(), &game.world);
    let (conn, limit) =
        (&mut connect(&game.database.url()).await, &RateLimit::new("rename", 1, DAY).unwrap());

    conn.begin_test_transaction().await.unwrap();
    names.throttle(conn, world, &account(1), limit).await.unwrap();
    assert_eq!(code(names.throttle(conn, world, &account(1), limit).await), "rate_limited");
    names.pass_time(conn, world, DAY).await.unwrap();
    names.throttle(conn, world, &account(1), limit).await.unwrap();

    let nested =
        in_transaction!(conn, |conn| names.throttle(conn, world, &account(2), limit).await);
    assert_eq!(code(nested), "in_transaction");
}

#[tokio::test]
async fn a_connection_whose_begin_was_dropped_reports_no_success() {
    let game = Game::new();
    let conn = &mut connect(&game.database.url()).await;
    let begun = conn.transaction(async |_| Ok::<_, Error>(()));
    assert!(futures_util::FutureExt::now_or_never(begun).is_none());

    let claimed = Names::default().claim(conn, &game.newcomer(1), "Arin", &request()).await;
    assert_eq!(code(claimed), "connection_lost");
}
