//! The same operations on `diesel-async`.

use std::time::Duration;

use diesel_async::pooled_connection::AsyncDieselConnectionManager;
use diesel_async::pooled_connection::deadpool::Pool;
use diesel_async::{AsyncConnection as _, AsyncPgConnection};
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::regions::{World, WorldId};
use name_registry::retry::{Isolation, Retry};

use crate::game::*;

fn pool(game: &Game, size: usize) -> (AsyncPgNameRegistry, Pool<AsyncPgConnection>) {
    let manager = AsyncDieselConnectionManager::new(game.database.url());
    (game.names.clone().into(), Pool::builder(manager).max_size(size).build().unwrap())
}

#[tokio::test]
async fn a_names_life_runs_on_a_pooled_async_connection() {
    let game = Game::new();
    let ((names, pool), world) = (pool(&game, 1), &game.world);
    let conn = &mut pool.get().await.unwrap();
    let chat = Consumer::new(world, &ConsumerId::new("chat").unwrap());
    names.subscribe(conn, &chat, Start::Now).await.unwrap();

    let token = names.reserve(conn, &game.newcomer(1), "Arin").await.unwrap().token;
    let undone = conn.transaction(async |conn| {
        let _ = names.commit(conn, &game.newcomer(1), &token, &request()).await?;
        names.claim(conn, &game.newcomer(2), "ARIN", &request()).await
    });
    assert_eq!((refusal(undone.await), game.holder("Arin")), (Refusal::Taken, None));

    let _ = names.commit(conn, &game.newcomer(1), &token, &request()).await.unwrap();
    let _ = names.release(conn, &game.player(1), &request()).await.unwrap();
    let _ = names.restore(conn, &game.player(1), IfTaken::Refuse, &request()).await.unwrap();
    assert_eq!(names.lookup(conn, world, "arin").await.unwrap(), game.current(1));
    assert_eq!(names.search(conn, world, "a", Page::first(9)).await.unwrap().len(), 1);
    assert_eq!(names.history(conn, world, &character(1), Page::first(9)).await.unwrap().len(), 3);

    let batch = names.poll(conn, &chat).await.unwrap().unwrap();
    for expected in [Some(7), None] {
        let done =
            effect::once_async(conn, "gift", &batch.events()[0], async |_| Ok::<_, Error>(7));
        assert_eq!(done.await.unwrap(), expected);
    }
    names.acknowledge(conn, &batch).await.unwrap();
    assert!(names.poll(conn, &chat).await.unwrap().is_none());
    assert_eq!(
        code(conn.transaction(async |conn| names.poll(conn, &chat).await).await),
        "in_transaction"
    );

    game.pass_time(30 * DAY);
    assert_eq!(names.sweep(conn).await.unwrap().requests, 3);
}

#[tokio::test]
async fn a_live_game_runs_in_a_spawned_task() {
    let game = Game::new();
    let ((names, pool), world) = (pool(&game, 1), game.world.clone());
    let (seller, buyer) = (game.player(1), game.newcomer(2));
    let created = game.create(1, "Arin").changed_at;

    let season = tokio::spawn(async move {
        let (conn, all) = (&mut pool.get().await.unwrap(), staff::HoldFilter::default());
        let sale = market::Sale::new("Arin", buyer.actor(), DAY, market::IfLapsed::Free);
        let _ = names.sell(conn, &seller, sale, &request()).await?;
        assert!(names.check_for(conn, &buyer, "Arin").await?.is_available());
        assert_eq!(names.status(conn, &world, buyer.actor()).await?.claims.len(), 1);
        assert_eq!(names.holds(conn, &world, all, Page::first(9)).await?.len(), 1);
        let _ = names.lift_hold(conn, &world, buyer.actor(), "Arin", &request()).await?;
        assert_eq!(names.hold_history(conn, &world, all, Page::first(9)).await?.len(), 2);
        assert_eq!(names.bearers_at(conn, &world, "Arin", created).await?.len(), 1);

        let bought = names.claim(conn, &buyer, "Arin", &request()).await?.into_inner();
        let (batch, hold) = ([(bought.owner, bought.version)], HoldLength::Exactly(DAY));
        assert!(names.reclaim(conn, &world, &game_master(), &batch, hold, "why").await?[0].is_ok());
        names.screen(conn, &world, &name::WordRules::default(), Page::first(9)).await
    });
    assert_eq!(season.await.unwrap().unwrap().looked_at, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn spawned_serializable_tasks_have_one_winner() {
    let game = Game::new();
    let (names, pool) = pool(&game, 8);
    let tasks = (1..=8).map(|id| {
        let (names, pool, subject, request_id) =
            (names.clone(), pool.clone(), game.newcomer(id), request());
        tokio::spawn(async move {
            let name = if id % 2 == 0 { "BOB" } else { "B0B" };
            let work = async |conn: &mut AsyncPgConnection| {
                names.claim(conn, &subject, name, &request_id).await
            };
            let retry = Retry::default().with_isolation(Isolation::Serializable);
            retry.transaction_async(&mut *pool.get().await.unwrap(), work).await
        })
    });

    let mut refusals = Vec::new();
    for task in tasks.collect::<Vec<_>>() {
        refusals.extend(task.await.unwrap().err().map(|error| error.code()));
    }
    assert_eq!(refusals, ["taken"; 7]);
}

#[tokio::test]
async fn the_async_reconciler_frees_a_stalled_claim() {
    let (game, seoul) = (Game::new(), Game::new());
    let ((names, authority), (_, world_pool)) = (pool(&game, 1), pool(&seoul, 1));
    let conn = &mut authority.get().await.unwrap();
    let (token, world) =
        (game.token(&game.newcomer(1), "Arin"), World::new(&WorldId::new("seoul").unwrap()));
    let _ = names.prepare(conn, &game.newcomer(1), &token, &world, &request()).await.unwrap();
    game.pass_time(HOUR);

    let (names, world_pool) = (&names, &world_pool);
    let ask = |prepared| async move {
        names.revoke(&mut world_pool.get().await.unwrap(), &prepared).await
    };
    assert_eq!(names.reconcile(conn, &game.world, ask).await.unwrap().withdrawn, 1);
    assert_eq!(game.check("Arin"), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_future_dropped_mid_flight_takes_effect_whole_or_not_at_all() {
    let game = Game::new();
    let (names, pool) = pool(&game, 1);
    game.create(9, "Elder");

    for (id, name, in_transaction) in [(1, "Arin", false), (2, "Mira", true)] {
        let (subject, request_id) = (game.newcomer(id), request());
        let rival = &mut game.connect();
        rival.batch_execute("BEGIN").unwrap();
        game.names.reserve(rival, &game.newcomer(8), name).unwrap();

        let call = tokio::spawn({
            let (names, pool, subject, request_id) =
                (names.clone(), pool.clone(), subject.clone(), request_id.clone());
            async move {
                let conn = &mut *pool.get().await.unwrap();
                let claim = async |conn: &mut AsyncPgConnection| {
                    names.claim(conn, &subject, name, &request_id).await
                };
                if in_transaction {
                    Retry::default().transaction_async(conn, claim).await
                } else {
                    claim(conn).await
                }
            }
        });
        game.wait_for_lock_waiters(1);
        call.abort();
        assert!(call.await.unwrap_err().is_cancelled());
        rival.batch_execute("ROLLBACK").unwrap();

        // A lone statement runs on to its commit. A transaction that lost its future never commits.
        let conn =
            &mut tokio::time::timeout(Duration::from_secs(60), pool.get()).await.unwrap().unwrap();
        let again = names.claim(conn, &subject, name, &request_id).await;
        assert_eq!(matches!(again, Ok(Outcome::Applied(_))), in_transaction, "{again:?}");
        assert_eq!((game.holder(name), game.history(id).len()), (Some(id), 1));
    }
}

#[tokio::test]
async fn code_that_is_generic_over_the_trait_can_be_spawned() {
    async fn play<C: Send>(
        names: impl AsyncNameRegistry<C>,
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
    let (names, pool) = pool(&game, 1);
    let task =
        tokio::spawn(play(names, pool.get().await.unwrap(), [game.newcomer(1), game.player(1)]));
    assert_eq!(task.await.unwrap().unwrap(), "Mira");
}

#[tokio::test]
async fn a_test_transaction_counts_as_none() {
    let game = Game::new();
    let ((names, pool), world) = (pool(&game, 1), &game.world);
    let (conn, limit) =
        (&mut pool.get().await.unwrap(), &RateLimit::new("rename", 1, DAY).unwrap());
    assert_eq!(code(names.pass_time(conn, world, DAY).await), "not_in_test_transaction");
    let in_a_real_one = conn.transaction(async |conn| names.pass_time(conn, world, DAY).await);
    assert_eq!(code(in_a_real_one.await), "not_in_test_transaction");

    conn.begin_test_transaction().await.unwrap();
    names.throttle(conn, world, &account(1), limit).await.unwrap();
    assert_eq!(code(names.throttle(conn, world, &account(1), limit).await), "rate_limited");
    names.pass_time(conn, world, DAY).await.unwrap();
    names.throttle(conn, world, &account(1), limit).await.unwrap();

    let nested =
        conn.transaction(async |conn| names.throttle(conn, world, &account(2), limit).await);
    assert_eq!(code(nested.await), "in_transaction");
}
