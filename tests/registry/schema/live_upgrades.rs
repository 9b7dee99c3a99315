//! Upgrading the first release's database while the game runs.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread::scope;

use crate::cluster::Cluster;
use crate::database::{TestDatabase, connect, with_parameter};
use crate::game::*;
use crate::{catalogue, first_release};

fn old_game_on(database: TestDatabase) -> Game {
    let game = Game::on(first_release::install(database), Vec::new(), Rules::default());
    create_as_old_server(&mut game.conn(), 0);
    game
}

fn name(id: i64) -> String {
    let syllable = |number| char::from_u32(0xAC00 + u32::try_from(number).unwrap()).unwrap();
    [id / 10_000, id % 10_000].map(syllable).iter().collect()
}

#[track_caller]
fn create_as_old_server(conn: &mut PgConnection, id: i64) {
    assert_eq!(first_release::reserve(conn, id, &name(id)).unwrap(), "applied");
    assert_eq!(conn.transaction(|conn| first_release::commit(conn, id)).unwrap(), "applied");
}

/// Runs `work` while old servers create characters, and returns how many they made. No call of
/// theirs may fail, or wait for as long as `patience`.
fn under_traffic(game: &Game, patience: &str, work: impl FnOnce() + Send) -> i64 {
    let (last_id, is_over) = (AtomicI64::new(0), AtomicBool::new(false));
    let let_some_through = || {
        let from = last_id.load(SeqCst);
        eventually("the old servers go on", || last_id.load(SeqCst) > from + 20);
    };

    scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let conn = &mut game.connect();
                conn.batch_execute(&format!("SET statement_timeout = '{patience}'")).unwrap();
                while !is_over.load(SeqCst) {
                    create_as_old_server(conn, last_id.fetch_add(1, SeqCst) + 1);
                }
            });
        }
        let upgrade = scope.spawn(|| {
            let_some_through();
            work();
            let_some_through();
        });
        let result = upgrade.join();
        is_over.store(true, SeqCst);
        result.unwrap();
    });
    last_id.into_inner()
}

#[test]
fn several_servers_upgrade_at_once_under_traffic_from_both_releases() {
    let game = old_game_on(TestDatabase::empty());
    let created = under_traffic(&game, "30s", || {
        game.race(4, |server, conn| {
            schema::migrate(conn).unwrap();
            let newcomer = game.newcomer(-server);
            assert_eq!(code(game.names.claim(conn, &newcomer, &name(1), &request())), "taken");
            let _ =
                game.names.claim(conn, &newcomer, &format!("New {server}"), &request()).unwrap();
        });
    });

    assert_eq!(game.count("name_registry.current_names"), 1 + created + 4);
    catalogue::assert_is_fresh(&mut game.conn());
}

#[test]
fn a_script_upgrades_under_traffic() {
    let game = old_game_on(TestDatabase::empty());
    let script = schema::pending_sql(&mut *game.conn()).unwrap().unwrap();
    under_traffic(&game, "30s", || game.execute(&script));
    catalogue::assert_is_fresh(&mut game.conn());
}

#[test]
fn a_call_that_is_under_way_during_the_upgrade_ends_well() {
    let game = old_game_on(TestDatabase::empty());
    let rival = &mut game.connect();
    rival.batch_execute("BEGIN").unwrap();
    first_release::reserve(rival, 1, "아린").unwrap();

    scope(|scope| {
        let waiting = scope.spawn(|| first_release::reserve(&mut game.connect(), 2, "아린"));
        game.wait_for_lock_waiters(1);
        scope.spawn(|| schema::migrate(&mut game.connect()).unwrap());
        eventually("the upgrade commits", || schema::verify(&mut *game.conn()).is_ok());

        rival.batch_execute("ROLLBACK").unwrap();
        assert_eq!(waiting.join().unwrap().unwrap(), "applied");
    });
    catalogue::assert_is_fresh(&mut game.conn());
}

#[test]
fn a_transaction_that_outlasts_the_upgrade_ends_well_and_the_next_start_clears_up() {
    let game = old_game_on(TestDatabase::empty());
    let outcome = game.conn().transaction(|conn| {
        first_release::reserve(conn, 1, "아린")?;
        schema::migrate(&mut game.connect())?;
        first_release::commit(conn, 1)
    });
    assert_eq!((outcome.unwrap().as_str(), game.holder("아린")), ("applied", Some(1)));

    schema::migrate(&mut *game.conn()).unwrap();
    catalogue::assert_is_fresh(&mut game.conn());
}

fn hang(game: &Game) -> PgConnection {
    let mut hung = game.connect();
    hung.batch_execute("BEGIN").unwrap();
    first_release::reserve(&mut hung, -1, "멈춤").unwrap();
    first_release::commit(&mut hung, -1).unwrap();
    hung
}

#[test]
fn an_upgrade_behind_a_hung_transaction_holds_up_no_player_and_leaves_nothing_half_done() {
    let game = old_game_on(TestDatabase::empty());
    let (hung, before) = (hang(&game), catalogue::of(&mut game.conn()));

    under_traffic(&game, "2s", || {
        let conn = &mut game.connect();
        let error = schema::migrate(conn).unwrap_err();
        assert!(matches!(error, Error::LockTimeout(_)) && error.is_retryable(), "{error:?}");

        let script = schema::pending_sql(conn).unwrap().unwrap();
        assert_eq!(Error::from(conn.batch_execute(&script).unwrap_err()).code(), "lock_timeout");
    });
    assert!(catalogue::of(&mut game.conn()) == before);

    drop(hung);
    schema::migrate(&mut *game.conn()).unwrap();
}

#[test]
fn an_upgrade_tries_again_until_the_transaction_in_its_way_ends() {
    let game = old_game_on(TestDatabase::empty());
    let mut hung = hang(&game);

    scope(|scope| {
        let upgrade = scope.spawn(|| schema::migrate(&mut game.connect()));
        game.wait_for_lock_waiters(1);
        eventually("it gives way", || {
            game.count(
                "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
            ) == 0
        });
        hung.batch_execute("COMMIT").unwrap();
        upgrade.join().unwrap().unwrap();
    });
    assert_eq!(game.holder("멈춤"), Some(-1));
    catalogue::assert_is_fresh(&mut game.conn());
}

#[test]
fn a_server_that_needs_nothing_starts_while_another_upgrade_hangs() {
    let game = Game::new();
    rolled_back(&mut game.connect(), |hung| {
        hung.batch_execute("SELECT pg_advisory_xact_lock(7953758699073463655)").unwrap();
        schema::migrate(&mut *game.conn()).unwrap();
    });
}

#[test]
fn a_role_that_was_granted_the_old_routines_can_run_the_new_ones() {
    let cluster = Cluster::start(&["fsync=off"]);
    let database = TestDatabase::on(&cluster.url());
    let revoke = "ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC";
    database.connect().batch_execute(revoke).unwrap();
    let game = old_game_on(database);
    game.execute(
        "CREATE ROLE game LOGIN;
         GRANT USAGE ON SCHEMA name_registry TO game;
         GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA name_registry TO game;
         GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA name_registry TO game",
    );

    schema::migrate(&mut *game.conn()).unwrap();
    let conn = &mut connect(&with_parameter(&game.database.url(), "user", "game"));
    create_as_old_server(conn, 1);
    schema::migrate(conn).unwrap();
}
