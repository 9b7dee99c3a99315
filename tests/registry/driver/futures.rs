//! Dropped futures and the async trait, on the driver of the parent module.

use std::time::Duration;

use name_registry::outbox::Position;
use name_registry::retry::Retry;
use name_registry::{AsyncNameRegistry, Error, Outcome, Result, Rules, Subject, effect};
use tokio::sync::Notify;

use super::every_driver::host;
use super::{Connection, Marker, Names, pool, take};
use crate::game::{Game, request};

/// Drops `work` once it has given the signal, as a timeout would.
async fn drop_at<T>(signal: &Notify, work: impl Future<Output = T>) {
    tokio::select! {
        () = signal.notified() => {}
        _ = work => panic!("it ended by itself"),
    }
}

async fn stall<T>(signal: &Notify) -> Result<T> {
    signal.notify_one();
    std::future::pending().await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_future_dropped_mid_flight_takes_effect_whole_or_not_at_all() {
    let game = Game::new();
    game.create(9, "Elder");

    for (id, name, in_transaction) in [(1, "Arin", false), (2, "Mira", true)] {
        let (subject, request_id) = (game.newcomer(id), request());
        let rival = &mut game.connect();
        diesel::connection::SimpleConnection::batch_execute(rival, "BEGIN").unwrap();
        game.names.reserve(rival, &game.newcomer(8), name).unwrap();

        let (names, mut conn) = host(&game).await;
        let call = tokio::spawn({
            let (subject, request_id) = (subject.clone(), request_id.clone());
            async move {
                if in_transaction {
                    retried!(Retry::default(), &mut conn, |tx| names.claim(tx, &subject, name, &request_id).await)
                } else {
                    names.claim(&mut conn, &subject, name, &request_id).await
                }
            }
        });
        game.wait_for_lock_waiters(1);
        call.abort();
        assert!(call.await.unwrap_err().is_cancelled());
        diesel::connection::SimpleConnection::batch_execute(rival, "ROLLBACK").unwrap();

        // A lone statement runs on to its commit. A transaction that lost its future never commits.
        let (names, mut conn) = host(&game).await;
        let again = names.claim(&mut conn, &subject, name, &request_id).await;
        assert_eq!(matches!(again, Ok(Outcome::Applied(_))), in_transaction, "{again:?}");
        assert_eq!((game.holder(name), game.history(id).len()), (Some(id), 1));
    }
}

async fn drop_after_a_rename(names: &Names, conn: &mut Connection, player: &Subject, request_id: &name_registry::RequestId) {
    let signal = &Notify::new();
    let rename = Retry::default().transaction_async(conn, async |tx| {
        assert!(names.claim(tx, player, "Mira", request_id).await?.is_applied());
        stall::<()>(signal).await
    });
    drop_at(signal, rename).await;
}

#[tokio::test]
async fn after_a_dropped_transaction_its_connection_reports_no_success_without_a_commit() {
    let game = Game::new();
    game.create(1, "Arin");
    let ((names, mut conn), player, request_id) = (host(&game).await, &game.player(1), &request());
    drop_after_a_rename(&names, &mut conn, player, request_id).await;

    match retried!(Retry::default(), &mut conn, |tx| names.claim(tx, player, "Mira", request_id).await) {
        Ok(outcome) => assert_eq!((outcome.is_applied(), game.name_of(1)), (true, "Mira".to_owned())),
        Err(error) => {
            assert_eq!((error.code(), game.name_of(1)), ("connection_lost", "Arin".to_owned()));
            let lone = names.claim(&mut conn, player, "Mira", request_id).await;
            assert!(matches!(lone, Err(Error::ConnectionLost(_))), "{lone:?}");
        }
    }
}

#[tokio::test]
async fn a_dropped_transaction_leaves_no_lock_in_the_pool() {
    let game = Game::with(Rules::default().with_wait_limit(Duration::from_secs(20)));
    game.create(1, "Arin");
    let (names, pool) = (Names::from(game.names.clone()), pool(&game.database.url()));
    let (mut first, mut second) = (take(&pool).await, take(&pool).await);
    let (player, request_id) = (&game.player(1), &request());

    drop_after_a_rename(&names, &mut first, player, request_id).await;
    drop(first);
    assert!(names.claim(&mut second, player, "Mira", request_id).await.unwrap().is_applied());
    assert!(names.lookup(&mut take(&pool).await, &game.world, "Mira").await.unwrap().is_some());
}

#[tokio::test]
async fn a_dropped_savepoint_is_not_committed_with_the_transaction_around_it() {
    let game = Game::new();
    let ((names, mut conn), signal) = (host(&game).await, &Notify::new());

    let outer = in_transaction!(&mut conn, |tx| {
        let inner = Retry::default().transaction_async(tx, async |savepoint| {
            let _ = names.claim(savepoint, &game.newcomer(1), "Arin", &request()).await?;
            stall::<()>(signal).await
        });
        drop_at(signal, inner).await;
        execute!(tx, "CREATE TABLE afterwards ()").map_err(Error::from)
    });
    let tables = game.count("pg_tables WHERE tablename = 'afterwards'");
    assert_eq!((game.holder("Arin"), tables), (None, outer.is_ok().into()));
}

#[tokio::test]
async fn a_transaction_dropped_at_any_step_is_whole_and_so_is_the_one_around_it() {
    async fn drop_after<T>(polls: i64, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        for _ in 0..polls {
            tokio::time::sleep(Duration::from_millis(5)).await;
            if let Some(result) = futures_util::FutureExt::now_or_never(&mut work) {
                return Some(result);
            }
        }
        None
    }

    let game = Game::new();
    for (polls, is_nested) in (1..=8).flat_map(|polls| [(polls, false), (polls, true)]) {
        let (names, mut conn) = host(&game).await;
        let [first, second, third] = [0, 1, 2].map(|n| 100 * polls + 10 * i64::from(is_nested) + n);
        let create = |id| (game.newcomer(id), format!("Player {id}"), request());
        let ([before, dropped, after], is_there) = ([first, second, third].map(create), |id| game.current(id).is_some());
        macro_rules! claim {
            ($conn:expr, $it:expr) => {
                names.claim($conn, &$it.0, &$it.1, &$it.2).await
            };
        }

        if is_nested {
            let outer = in_transaction!(&mut conn, |tx| {
                let _ = claim!(tx, before)?;
                drop_after(polls, Retry::default().transaction_async(tx, async |tx| claim!(tx, dropped))).await;
                claim!(tx, after)
            });
            assert_eq!([is_there(first), is_there(third)], [outer.is_ok(); 2], "after {polls}: {outer:?}");
        } else {
            drop_after(polls, Retry::default().transaction_async(&mut conn, async |tx| claim!(tx, dropped))).await;
            let next = claim!(&mut conn, after);
            assert_eq!(is_there(third), next.is_ok(), "after {polls}: {next:?}");
        }
    }
}

#[tokio::test]
async fn a_dropped_effect_is_done_again() {
    let game = Game::new();
    game.create(1, "Arin");
    let ((names, mut conn), signal) = (host(&game).await, &Notify::new());
    let event = &names.read_events(&mut conn, &game.world, Position::START, 1).await.unwrap()[0];

    drop_at(signal, effect::once_async(&mut conn, "gift", event, async |_| stall::<()>(signal).await)).await;
    let again = effect::once_async(&mut conn, "gift", event, async |_| Ok::<_, Error>(())).await;
    assert!(matches!(again, Ok(Some(())) | Err(Error::ConnectionLost(_))), "{again:?}");
}

#[tokio::test]
async fn code_that_is_generic_over_the_trait_can_be_spawned() {
    async fn play<C: Send>(
        names: impl AsyncNameRegistry<C, Marker>,
        mut conn: C,
        [new, old]: [Subject; 2],
    ) -> Result<String> {
        let (conn, world) = (&mut conn, new.namespace());
        let _ = names.claim(conn, &new, "Arin", &request()).await?;
        let given_up = names.reserve(conn, &old, "Nova").await?.token;
        names.cancel(conn, &old, &given_up).await?;
        assert!(names.check(conn, world, "Nova").await?.is_available());

        let token = names.reserve(conn, &old, "Mira").await?.token;
        let _ = names.commit(conn, &old, &token, &request()).await?;
        Ok(names.lookup(conn, world, "MIRA").await?.unwrap().name)
    }

    let game = Game::new();
    let (names, conn) = host(&game).await;
    let task = tokio::spawn(play(names, conn, [game.newcomer(1), game.player(1)]));
    assert_eq!(task.await.unwrap().unwrap(), "Mira");
}
