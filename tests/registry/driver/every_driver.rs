//! The player's path, transactions, errors and installing, on the driver of the parent module.

use std::error::Error as _;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use name_registry::outbox::Position;
use name_registry::retry::{Isolation, MaybeConflict, Retry};
use name_registry::schema::{Notifications, SetupError};

use super::{
    Connection, DriverError, Names, connect, distribute, migrate, pending_sql, set_notifications,
    verify,
};
use crate::database::TestDatabase;
use crate::game::{
    DAY, Game, account, character, code, eventually, number, refusal, request, world,
};
use crate::pgbouncer::PgBouncer;
use name_registry::{Error, Outcome, Refusal, Result, Rules, Subject};

#[allow(clippy::useless_conversion, reason = "it is useless only for the blocking registry")]
pub(super) async fn host(game: &Game) -> (Names, Connection) {
    (Names::from(game.names.clone()), connect(&game.database.url()).await)
}

#[tokio::test]
async fn a_name_commits_and_rolls_back_with_the_hosts_row() {
    let game = Game::new();
    game.execute("CREATE TABLE tickets AS SELECT generate_series(1, 3) AS id");
    let ((names, mut conn), world) = (host(&game).await, &game.world);
    let (conn, subject, request_id) = (&mut conn, &game.newcomer(1), &request());
    assert!(wait!(names.check(conn, world, "검은기사")).unwrap().is_available());
    let token = &wait!(names.reserve(conn, subject, " 검은기사 ")).unwrap().token;

    let undone = in_transaction!(conn, |tx| {
        execute!(tx, "DELETE FROM tickets")?;
        assert!(wait!(names.commit(tx, subject, token, request_id))?.is_applied());
        wait!(names.claim(tx, &game.newcomer(2), "검은기사", &request()))
    });
    assert_eq!(refusal(undone), Refusal::Taken);
    assert_eq!((game.holder("검은기사"), game.count("tickets")), (None, 3));

    let created = in_transaction!(conn, |tx| {
        // A refusal leaves the transaction usable.
        assert_eq!(
            refusal(wait!(names.reserve(tx, &game.newcomer(2), "검은기사"))),
            Refusal::Taken
        );
        execute!(tx, "DELETE FROM tickets WHERE id = 1")?;
        wait!(names.commit(tx, subject, token, request_id))
    });
    let created = created.unwrap().into_inner();
    assert_eq!((created.name(), created.owner.id_as()), ("검은기사", Ok(1_i64)));
    assert_eq!((game.history(1), game.count("tickets")), (vec![created], 2));
    assert_eq!(wait!(names.lookup(conn, world, "검은기사")).unwrap(), game.current(1));

    let given_up = wait!(names.reserve(conn, &game.player(1), "Nova")).unwrap().token;
    wait!(names.cancel(conn, &game.player(1), &given_up)).unwrap();
    assert_eq!(game.check("Nova"), None);
}

#[tokio::test]
async fn a_request_that_is_sent_again_is_replayed() {
    let game = Game::new();
    let (names, mut conn) = host(&game).await;
    let (conn, [creating, renaming]) = (&mut conn, [request(), request()]);

    let created = wait!(names.claim(conn, &game.newcomer(1), "Arin", &creating)).unwrap();
    let again = wait!(names.claim(conn, &game.newcomer(1), "Arin", &creating));
    assert!(matches!(again, Err(Error::AlreadyCreated(first)) if *first == created.into_inner()));

    let renamed = wait!(names.claim(conn, &game.player(1), "Mira", &renaming)).unwrap();
    let again = wait!(names.claim(conn, &game.player(1), "Mira", &renaming)).unwrap();
    assert_eq!(again, Outcome::Replayed(renamed.into_inner()));
    let other = wait!(names.claim(conn, &game.player(1), "Nova", &renaming));
    assert_eq!(refusal(other), Refusal::RequestMismatch);
}

#[track_caller]
fn assert_from_the_driver<T: std::fmt::Debug>(result: Result<T>, code: &str, is_retryable: bool) {
    let error = result.unwrap_err();
    assert_eq!((error.code(), error.is_retryable()), (code, is_retryable), "{error:?}");
    assert!(error.source().unwrap().is::<DriverError>(), "{error:?}");
}

#[tokio::test]
async fn each_failure_has_its_error_and_the_drivers_as_its_source() {
    // Never on Citus, whose workers do not learn that a transaction is read-only.
    let rules = Rules::default().with_wait_limit(Duration::from_millis(200));
    let game = Game::on(TestDatabase::migrated(), Vec::new(), rules);
    let (names, mut conn) = host(&game).await;
    let (conn, subject) = (&mut conn, &game.newcomer(1));
    game.create(9, "Elder");

    game.execute("BEGIN");
    game.create(2, "Arin");
    let waited = wait!(names.claim(conn, subject, "Arin", &request()));
    assert_from_the_driver(waited, "lock_timeout", true);
    game.execute("ROLLBACK");

    let retry = Retry::default().with_isolation(Isolation::RepeatableRead).with_retries(0);
    let lost = retried!(retry, conn, |tx| {
        assert!(wait!(names.check(tx, &game.world, "B0B"))?.is_available());
        game.create(3, "BOB");
        wait!(names.claim(tx, subject, "B0B", &request()))
    });
    assert_from_the_driver(lost, "conflict", true);

    let read_only = in_transaction!(conn, |tx| {
        execute!(tx, "SET TRANSACTION READ ONLY")?;
        wait!(names.claim(tx, subject, "Mira", &request()))
    });
    assert_from_the_driver(read_only, "read_only", false);

    execute!(conn, "SET application_name = 'doomed'").unwrap();
    game.execute(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
         WHERE datname = current_database() AND application_name = 'doomed'",
    );
    for _ in 0..2 {
        assert_from_the_driver(
            wait!(names.check(conn, &game.world, "Mira")),
            "connection_lost",
            true,
        );
    }
}

#[tokio::test]
async fn the_errors_of_the_hosts_own_queries_convert() {
    let database = TestDatabase::empty();
    let conn = &mut connect(&database.url()).await;
    for (condition, code, is_retryable) in [
        ("deadlock_detected", "conflict", true),
        ("serialization_failure", "conflict", true),
        ("lock_not_available", "lock_timeout", true),
        // PgBouncer passes this one on from the server.
        ("too_many_connections", "connection_lost", true),
        ("sqlclient_unable_to_establish_sqlconnection", "connection_lost", true),
        ("undefined_table", "database", false),
        ("unique_violation", "database", false),
    ] {
        let raise = &format!("DO $$ BEGIN RAISE {condition} USING MESSAGE = 'as it says'; END $$");
        let is_conflict = code == "conflict";
        assert_eq!(execute!(conn, raise).unwrap_err().is_conflict(), is_conflict);
        let boxed: Box<dyn std::error::Error + Send + Sync> =
            execute!(conn, raise).unwrap_err().into();
        assert_eq!(boxed.is_conflict(), is_conflict);

        let error = Error::from(execute!(conn, raise).unwrap_err());
        assert_eq!(error.to_string().contains("as it says"), code == "database");
        assert_from_the_driver(Err::<(), _>(error), code, is_retryable);
    }
}

#[tokio::test]
async fn a_retry_runs_again_after_a_conflict_unless_it_is_nested() {
    const CONFLICT: &str = "DO $$ BEGIN RAISE serialization_failure; END $$";
    let game = Game::new();
    let (names, mut conn) = host(&game).await;
    let (conn, attempts) = (&mut conn, &AtomicU32::new(0));

    let done = retried!(Retry::default(), conn, |tx| {
        let outcome = wait!(names.claim(tx, &game.newcomer(1), "Arin", &request()))?;
        if attempts.fetch_add(1, SeqCst) < 2 {
            execute!(tx, CONFLICT)?;
        }
        Ok::<_, Error>(outcome)
    });
    assert!(done.unwrap().is_applied());
    assert_eq!((attempts.swap(0, SeqCst), game.history(1).len()), (3, 1));

    let outer = in_transaction!(conn, |tx| {
        let inner = retried!(Retry::default(), tx, |savepoint| {
            attempts.fetch_add(1, SeqCst);
            let _ = wait!(names.claim(savepoint, &game.newcomer(2), "Mira", &request()))?;
            Ok::<_, Error>(execute!(savepoint, CONFLICT)?)
        });
        assert_eq!((code(inner), attempts.load(SeqCst)), ("conflict", 1));

        let stricter = Retry::default().with_isolation(Isolation::Serializable);
        let too_late =
            retried!(stricter, tx, |savepoint| wait!(names.lookup(savepoint, &game.world, "Arin")));
        assert_eq!(code(too_late), "weaker_isolation");
        assert_eq!(code(wait!(names.sweep(tx))), "in_transaction");
        wait!(names.claim(tx, &game.newcomer(3), "Nova", &request()))
    });
    assert!(outer.unwrap().is_applied());
    assert_eq!((game.holder("Mira"), game.holder("Nova")), (None, Some(3)));
}

#[tokio::test]
async fn a_transaction_that_passed_over_a_failed_statement_is_no_success() {
    let game = Game::new();
    let (names, mut conn) = host(&game).await;
    let outcome = retried!(Retry::default(), &mut conn, |tx| {
        let outcome = wait!(names.claim(tx, &game.newcomer(1), "Arin", &request()));
        execute!(tx, "SELECT 1 / 0").ok();
        outcome
    });
    assert_eq!((code(outcome), game.holder("Arin")), ("database", None));

    let _ = wait!(names.claim(&mut conn, &game.newcomer(1), "Arin", &request())).unwrap();
    let event = &wait!(names.read_events(&mut conn, &game.world, Position::START, 1)).unwrap()[0];
    let done =
        once!(&mut conn, "gift", event, |tx| Ok::<_, Error>(execute!(tx, "SELECT 1 / 0").ok()));
    assert_eq!(code(done), "database");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 8)]
async fn spawned_rivals_have_one_winner_at_every_isolation_level() {
    use Isolation::{ReadCommitted, RepeatableRead, Serializable};

    let game = Game::new();
    let levels = [Some(ReadCommitted), Some(RepeatableRead), Some(Serializable), None];
    for (round, level) in (1..).zip(levels) {
        let mut rivals = Vec::new();
        for id in 1..=6 {
            let (names, mut conn) = host(&game).await;
            // It is what a lone call runs at.
            execute!(&mut conn, "SET default_transaction_isolation = 'serializable'").unwrap();
            let subject = Subject::creation(&world(round), &account(id), &character(id));
            rivals.push(async move {
                let (conn, name, request_id) =
                    (&mut conn, if id % 2 == 0 { "BOB" } else { "B0B" }, request());
                match level.map(|level| Retry::default().with_retries(30).with_isolation(level)) {
                    Some(retry) => retried!(retry, conn, |tx| wait!(names.claim(
                        tx,
                        &subject,
                        name,
                        &request_id
                    ))),
                    None => wait!(names.claim(conn, &subject, name, &request_id)),
                }
            });
        }

        let mut refusals = Vec::new();
        for rival in rivals.into_iter().map(tokio::spawn).collect::<Vec<_>>() {
            refusals.extend(rival.await.unwrap().err().map(|error| error.code()));
        }
        assert_eq!(refusals, ["taken"; 5], "{level:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_that_start_at_once_install_the_registry_on_their_own_connections() {
    let database = TestDatabase::empty();
    let conn = &mut connect(&database.url()).await;
    assert_eq!(code(wait!(verify(conn))), "not_migrated");
    assert_eq!(wait!(pending_sql(conn)).unwrap(), Some(name_registry::schema::sql()));
    let too_early = wait!(Names::default().check(conn, &world(1), "Arin"));
    assert_from_the_driver(too_early, "not_migrated", false);

    let servers = [database.url(), database.url()].map(|url| {
        tokio::spawn(async move {
            let conn = &mut connect(&url).await;
            wait!(migrate(conn))?;
            wait!(verify(conn))
        })
    });
    for server in servers {
        server.await.unwrap().unwrap();
    }
    assert_eq!(wait!(pending_sql(conn)).unwrap(), None);
    assert!(wait!(Names::default().check(conn, &world(1), "Arin")).unwrap().is_available());

    let triggers = "SELECT count(*) FROM pg_trigger WHERE tgname = 'notify_of_change'";
    for (wanted, count) in [(Notifications::On, 1), (Notifications::Off, 0)] {
        wait!(set_notifications(conn, wanted)).unwrap();
        assert_eq!(number(&mut database.connect(), triggers), count);
    }
    assert!(matches!(wait!(distribute(conn)), Err(Error::Setup(SetupError::NoCitus))));
}

#[test]
fn an_upgrade_gives_way_to_a_transaction_and_then_keeps_every_row() {
    let database = crate::releases::first_with_rows();
    let (runtime, url) = (tokio::runtime::Runtime::new().unwrap(), database.url());

    crate::releases::upgrade_whole(&database, |reader| {
        use diesel::connection::SimpleConnection as _;

        reader.batch_execute("BEGIN; SELECT FROM name_registry.claims").unwrap();
        let upgrade = runtime.spawn(async move { wait!(migrate(&mut connect(&url).await)) });
        let waiters = "SELECT count(*) FROM pg_locks WHERE relation = 'name_registry.claims'::regclass
            AND NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        eventually("it waits", || number(reader, waiters) == 1);
        eventually("it gives way", || number(reader, waiters) == 0);
        reader.batch_execute("COMMIT").unwrap();
        runtime.block_on(upgrade).unwrap().unwrap();
    });
}

#[tokio::test]
async fn time_passes_only_in_a_database_that_was_marked_while_it_was_new() {
    let (live, test) = (Game::new(), Game::with(Rules::default().with_cooldown(30 * DAY)));
    live.create(1, "Arin");
    let (names, mut conn) = host(&live).await;
    let marked = wait!(names.mark_test_database(&mut conn));
    assert!(matches!(marked, Err(Error::Setup(SetupError::InUse))), "{marked:?}");
    assert_eq!(
        code(wait!(names.pass_time(&mut conn, &live.world, DAY))),
        "not_in_test_transaction"
    );
    let in_a_real_one =
        in_transaction!(&mut conn, |tx| wait!(names.pass_time(tx, &live.world, DAY)));
    assert_eq!(code(in_a_real_one), "not_in_test_transaction");

    let (names, mut conn) = host(&test).await;
    wait!(names.mark_test_database(&mut conn)).unwrap();
    test.create(1, "Arin");
    test.rename(1, "Mira").unwrap();
    wait!(names.mark_test_database(&mut conn)).unwrap();
    wait!(names.pass_time(&mut conn, &test.world, 29 * DAY)).unwrap();
    assert_eq!(code(test.rename(1, "Nova")), "cooldown");
    wait!(names.pass_time(&mut conn, &test.world, DAY)).unwrap();
    assert_eq!(test.rename(1, "Nova").unwrap().name(), "Nova");
}

/// They play ten rounds, and in each all want the same name.
pub(super) async fn eight_clients_play(connect: impl AsyncFn() -> Connection) {
    let play = async |mut conn: Connection, client: i64| {
        let (names, world, conn) = (Names::default(), world(1), &mut conn);
        wait!(migrate(conn))?;
        let mut wins = 0;
        for round in 0..10 {
            let id = round * 10 + client;
            let [newcomer, player] = [Subject::creation, Subject::existing]
                .map(|it| it(&world, &account(id), &character(id)));
            let token = wait!(names.reserve(conn, &newcomer, &format!("Player {id}")))?.token;
            let _ = retried!(Retry::default(), conn, |tx| wait!(names.commit(
                tx,
                &newcomer,
                &token,
                &request()
            )))?;

            assert!(wait!(names.lookup(conn, &world, &format!("player {id}")))?.is_some());
            assert!(!wait!(names.read_events(conn, &world, Position::START, 9))?.is_empty());
            match wait!(names.claim(conn, &player, &format!("Arin {round}"), &request())) {
                Ok(_) => wins += 1,
                refused => assert_eq!(refusal(refused), Refusal::Taken),
            }
        }
        Ok::<_, Error>(wins)
    };

    let (mut clients, mut wins) = (Vec::new(), 0);
    for client in 0..8 {
        clients.push(tokio::spawn(play(connect().await, client)));
    }
    for client in clients {
        wins += client.await.unwrap().unwrap();
    }
    assert_eq!(wins, 10);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 8)]
#[ignore = "needs PGBOUNCER, at version 1.21 or later"]
async fn eight_clients_share_two_server_connections_through_a_recent_pgbouncer() {
    let pgbouncer = PgBouncer::keeping_statements();
    eight_clients_play(async || connect(&pgbouncer.url).await).await;
}

/// A backend that is killed outright says no last word, so the error is PgBouncer's own.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PGBOUNCER, the path of that program"]
async fn a_server_that_pgbouncer_loses_is_a_lost_connection() {
    let pgbouncer = PgBouncer::forgetting_statements();
    let (blocker, watcher) = (&mut pgbouncer.database.connect(), &mut pgbouncer.database.connect());
    name_registry::schema::migrate(blocker).unwrap();
    diesel::connection::SimpleConnection::batch_execute(
        blocker,
        "BEGIN; LOCK name_registry.write_gates",
    )
    .unwrap();

    let mut conn = connect(&pgbouncer.url).await;
    let call = tokio::spawn(async move {
        let (names, newcomer) =
            (Names::default(), Subject::creation(&world(1), &account(1), &character(1)));
        retried!(Retry::default(), &mut conn, |tx| wait!(names.reserve(tx, &newcomer, "Arin")))
    });
    let waiter =
        "SELECT coalesce(max(pid), 0) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
    eventually("the call waits", || number(watcher, waiter) > 0);
    pgbouncer.kill_backend(number(watcher, waiter));
    assert_eq!(code(call.await.unwrap()), "connection_lost");
}
