//! Upgrading a released database while its servers run. They go on until it commits, and then change nothing.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread::scope;

use crate::catalogue;
use crate::database::TestDatabase;
use crate::game::*;
use crate::releases::{self, BY_MIGRATE, BY_SCRIPT, FIRST, SECOND};

fn old_game(release: &str) -> Game {
    let game =
        Game::on(releases::install(release, TestDatabase::empty()), Vec::new(), Rules::default());
    create_as_old_server(&mut game.conn(), 0).unwrap();
    game
}

fn name(id: i64) -> String {
    let syllable = |number| char::from_u32(0xAC00 + u32::try_from(number).unwrap()).unwrap();
    [id / 10_000, id % 10_000].map(syllable).iter().collect()
}

fn create_as_old_server(conn: &mut PgConnection, id: i64) -> Result<()> {
    assert_eq!(releases::reserve(conn, id, &name(id))?, "applied");
    assert_eq!(conn.transaction(|conn| releases::commit(conn, id))?, "applied");
    Ok(())
}

/// Runs `work` while old servers create characters. Returns how many they made, and the errors that
/// stopped them.
fn under_traffic(game: &Game, patience: &str, work: impl FnOnce() + Send) -> (i64, Vec<Error>) {
    let (last_id, created, is_over) =
        (AtomicI64::new(0), AtomicI64::new(0), AtomicBool::new(false));
    let errors = Mutex::new(Vec::new());
    scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let conn = &mut game.connect();
                conn.batch_execute(&format!("SET statement_timeout = '{patience}'")).unwrap();
                while !is_over.load(SeqCst) {
                    if let Err(error) = create_as_old_server(conn, last_id.fetch_add(1, SeqCst) + 1)
                    {
                        return errors.lock().unwrap().push(error);
                    }
                    created.fetch_add(1, SeqCst);
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            });
        }
        let upgrade = scope.spawn(|| {
            eventually("the old servers are at work", || created.load(SeqCst) > 20);
            work();
        });
        let result = upgrade.join();
        is_over.store(true, SeqCst);
        result.unwrap();
    });
    (created.into_inner(), errors.into_inner().unwrap())
}

#[test]
fn several_servers_upgrade_at_once_under_traffic_and_no_acknowledged_name_is_lost() {
    for release in [FIRST, SECOND] {
        let game = old_game(release);
        let (created, _) = under_traffic(&game, "30s", || {
            game.race(4, |server, conn| {
                schema::migrate(conn).unwrap();
                let newcomer = game.newcomer(-server);
                assert_eq!(code(game.names.claim(conn, &newcomer, &name(1), &request())), "taken");
                let _ = game
                    .names
                    .claim(conn, &newcomer, &format!("New {server}"), &request())
                    .unwrap();
            });
        });

        assert_eq!(game.count("name_registry.current_names"), 1 + created + 4);
        catalogue::assert_is_fresh(&mut game.conn());
    }
}

#[test]
fn a_script_upgrades_under_traffic() {
    let game = old_game(SECOND);
    let (created, _) = under_traffic(&game, "30s", || BY_SCRIPT(&mut game.conn()));
    assert_eq!(game.count("name_registry.current_names"), 1 + created);
    catalogue::assert_is_fresh(&mut game.conn());
}

#[test]
fn every_call_of_a_server_that_was_left_running_fails_and_changes_nothing() {
    for release in [FIRST, SECOND] {
        let game = old_game(release);
        let old_server = &mut game.connect();
        create_as_old_server(old_server, 1).unwrap();
        BY_MIGRATE(&mut game.conn());
        let (before, id) = (game.dump(), uuid::Uuid::nil().to_string());

        let calls = releases::statements().filter(|statement| {
            statement.starts_with("SELECT") && statement.contains(" name_registry.")
        });
        let errors =
            calls.map(|call| releases::send(old_server, &call.replace("{id}", &id)).unwrap_err());
        assert!(errors.count() > 80);
        assert_eq!(game.dump(), before);
    }
}

#[test]
fn an_old_call_that_waits_for_a_lock_during_the_upgrade_fails_and_stores_nothing() {
    for release in [FIRST, SECOND] {
        let game = old_game(release);
        let waiter = &mut game.connect();
        create_as_old_server(waiter, 1).unwrap();
        releases::reserve(waiter, 2, "아린").unwrap();
        let rival = &mut game.connect();
        rival.batch_execute("BEGIN; UPDATE name_registry.locks SET target = target").unwrap();

        scope(|scope| {
            let waiting = scope.spawn(|| releases::commit(waiter, 2));
            game.wait_for_lock_waiters(1);
            BY_MIGRATE(&mut game.conn());
            let before = game.dump();

            rival.batch_execute("ROLLBACK").unwrap();
            assert!(waiting.join().unwrap().is_err());
            assert_eq!(game.dump(), before);
        });
        // The old lock table was in use, and so is left to the next start.
        BY_MIGRATE(&mut game.conn());
        catalogue::assert_is_fresh(&mut game.conn());
    }
}

fn hang(game: &Game) -> PgConnection {
    let mut hung = game.connect();
    hung.batch_execute("BEGIN").unwrap();
    releases::reserve(&mut hung, -1, "멈춤").unwrap();
    releases::commit(&mut hung, -1).unwrap();
    hung
}

#[test]
fn an_upgrade_behind_a_hung_transaction_holds_up_no_player_and_leaves_nothing_half_done() {
    let game = old_game(SECOND);
    let (hung, before) = (hang(&game), catalogue::of(&mut game.conn()));

    let (_, errors) = under_traffic(&game, "2s", || {
        let conn = &mut game.connect();
        let error = schema::migrate(conn).unwrap_err();
        assert!(matches!(error, Error::LockTimeout(_)) && error.is_retryable(), "{error:?}");

        // As psql does, go on after the error.
        let script = schema::pending_sql(conn).unwrap().unwrap();
        let (upgrade, clearing_up) = script.split_once("COMMIT;").unwrap();
        assert_eq!(Error::from(conn.batch_execute(upgrade).unwrap_err()).code(), "lock_timeout");
        conn.batch_execute(&format!("COMMIT; {clearing_up}")).unwrap();
    });
    assert!(errors.is_empty(), "{errors:?}");
    assert!(catalogue::of(&mut game.conn()) == before);

    drop(hung);
    schema::migrate(&mut *game.conn()).unwrap();
}

#[test]
fn an_upgrade_tries_again_until_the_transaction_in_its_way_ends() {
    let game = old_game(FIRST);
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
fn a_namespace_that_an_old_call_adds_during_the_upgrade_takes_writes() {
    let game = old_game(SECOND);
    let old_server = &mut game.connect();
    let throttle = "BEGIN; SELECT name_registry.throttle('world-2:character', 'u16/r1/nfkc/fold/sep/look', '1', 'check', 9, '1 s')";
    old_server.batch_execute(throttle).unwrap();
    BY_MIGRATE(&mut game.conn());
    old_server.batch_execute("COMMIT").unwrap();

    game.create_in(&world(2), 1, "Arin");
    assert_eq!(game.holder_in(&world(2), "Arin"), Some(1));
}
