//! The rate limit and the sweeper.

use name_registry::outbox::{Consumer, ConsumerId, Start};

use crate::cluster::Cluster;
use crate::database::TestDatabase;
use crate::db::plans::rows_read_so_far;
use crate::game::*;

#[test]
fn attempts_count_across_servers_though_the_host_rolls_back() {
    let game = Game::new();
    game.create(9, "Arin");
    let limit = RateLimit::new("rename", 5, 5 * HOUR).unwrap();
    let throttle = |conn: &mut PgConnection, id| {
        PgNameRegistry::default().throttle(conn, &game.world, &account(id), &limit)
    };

    let attempts = game.race(12, |_, conn| {
        throttle(conn, 1)?;
        conn.transaction(|conn| game.names.claim(conn, &game.newcomer(1), "Arin", &request()))
    });
    let mut codes: Vec<_> = attempts.into_iter().map(code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [["rate_limited"; 7].as_slice(), &["taken"; 5]].concat());

    let conn = &mut game.connect();
    let Refusal::RateLimited { retry_after } = refusal(throttle(conn, 1)) else { panic!() };
    assert!(retry_after <= HOUR && retry_after > HOUR / 2);
    throttle(conn, 2).unwrap();

    game.pass_time(HOUR);
    throttle(conn, 1).unwrap();
    assert_eq!(code(throttle(conn, 1)), "rate_limited");
    assert_eq!(rolled_back(conn, |conn| code(throttle(conn, 2))), "in_transaction");
}

#[test]
fn a_sweep_takes_what_has_lapsed_in_bounded_batches() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)));
    let conn = &mut game.connect();
    for id in 1..=5 {
        game.create(id, &format!("Name {id}"));
        game.token(&game.player(id), &format!("Wish {id}"));
    }
    game.release(5);
    let _ = game
        .names
        .block(conn, &world(2), &game_master(), staff::Block::new("Admin", "why"), &request())
        .unwrap();
    game.names
        .throttle(conn, &world(3), &account(1), &RateLimit::new("check", 5, DAY).unwrap())
        .unwrap();
    let counts = |swept: Swept| [swept.claims, swept.requests, swept.rates, swept.changes];
    assert_eq!(counts(game.names.sweep(conn).unwrap()), [0; 4]);

    game.pass_time(8 * DAY);
    game.token(&game.newcomer(6), "Fresh");
    assert_eq!(counts(game.names.sweep_batch(conn, &game.world, 2).unwrap()), [2, 2, 0, 0]);
    assert_eq!(counts(game.names.sweep(conn).unwrap()), [3, 5, 1, 0]);

    assert_eq!((game.count("name_registry.claims"), game.count("name_registry.changes")), (2, 6));
    assert_eq!((game.holder("Name 1"), game.check("Fresh")), (Some(1), Some(Refusal::Taken)));
    eventually("the lock rows are swept", || {
        game.names.sweep(conn).unwrap();
        game.count("name_registry.write_locks") == 0
    });
}

/// A server of its own, where no other test's snapshot or reads count.
fn game_with_lapsed_rows(cluster: &Cluster, rows: i64) -> Game {
    let game = Game::on(TestDatabase::on(&cluster.url()).migrate(), Vec::new(), Rules::default());
    game.create(1, "Arin");
    let (here, past) = ("'world-1:character'", "now() - n * interval '1 s'");
    let each = format!("FROM generate_series(1, {rows}) AS n");
    game.execute(&format!(
        "DELETE FROM name_registry.write_locks;
         INSERT INTO name_registry.write_locks (namespace_hash, namespace, target, was_undisturbed)
             SELECT name_registry.r3_namespace_hash({here}), {here}, 2 * n, true {each};
         INSERT INTO name_registry.rates SELECT {here}, n, 'check', {past} {each};
         INSERT INTO name_registry.requests (namespace, actor, request_id, part, ends_at)
             SELECT {here}, n, '', 0, {past} {each};
         INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, ends_at)
             SELECT {here}, 'promised', n, n, n, n, {past} {each};"
    ));
    game
}

#[test]
fn a_sweep_reads_each_row_a_few_times_while_an_old_snapshot_is_open() {
    const ROWS: usize = 20_000;
    let cluster = Cluster::start(&["fsync=off", "autovacuum=off"]);
    let game = game_with_lapsed_rows(&cluster, ROWS.try_into().unwrap());
    let dump = &mut game.connect();
    dump.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT").unwrap();
    game.execute(
        "INSERT INTO name_registry.write_locks (namespace_hash, namespace, target, was_undisturbed)
         SELECT namespace_hash, namespace, target + 1, true FROM name_registry.write_locks",
    );

    let conn = &mut game.conn();
    let before = rows_read_so_far(conn);
    let swept = game.names.sweep(&mut **conn).unwrap();
    let read = usize::try_from(rows_read_so_far(conn) - before).unwrap();
    assert_eq!([swept.claims, swept.requests, swept.rates, swept.locks], [ROWS; 4]);
    assert!(read < 2 * 5 * ROWS, "{read} rows read");
}

#[test]
fn a_vacuum_does_not_keep_lock_rows_from_being_swept() {
    let cluster = Cluster::start(&["fsync=off", "autovacuum=off"]);
    let game = game_with_lapsed_rows(&cluster, 0);
    game.execute("CREATE TABLE big AS SELECT generate_series(1, 200000)");

    std::thread::scope(|scope| {
        scope.spawn(|| {
            let slow = &mut game.connect();
            slow.batch_execute("SET vacuum_cost_delay = 100; SET vacuum_cost_limit = 1").unwrap();
            slow.batch_execute("VACUUM big").unwrap_err();
        });
        eventually("the vacuum runs", || game.count("pg_stat_progress_vacuum") == 1);
        game.create(2, "Mira");
        let swept = game.names.sweep(&mut *game.conn());
        game.execute("SELECT pg_cancel_backend(pid) FROM pg_stat_progress_vacuum");
        assert_eq!(swept.unwrap().locks, 4);
    });
}

#[test]
fn expired_history_is_what_a_sweep_then_deletes() {
    let game = Game::with(Rules::default().with_retention(30 * DAY));
    let (names, conn) = (&game.names, &mut game.connect());
    let foretold = |conn: &mut PgConnection| {
        let expired = names.expired_history(conn, &game.world).unwrap().unwrap();
        let swept = names.sweep(conn).unwrap();
        assert_eq!(
            [expired.changes, expired.hold_records],
            [swept.changes as u64, swept.hold_records as u64]
        );
        (swept.changes, swept.hold_records, expired.sample.len())
    };
    assert_eq!(foretold(conn), (0, 0, 0));
    assert_eq!(PgNameRegistry::default().expired_history(conn, &game.world).unwrap(), None);

    // Half have their positions, and the others have none yet.
    for id in 1..=12 {
        game.create(id, &format!("Name {id}"));
        if id == 6 {
            names.outbox_head(conn, &game.world).unwrap();
        }
    }
    let _ = names.hold(conn, &game.world, &account(1), "Wish", DAY, &request()).unwrap();
    game.pass_time(40 * DAY);
    game.create(13, "Fresh");
    assert_eq!(foretold(conn), (12, 1, 10));

    let chat = Consumer::new(&game.world, &ConsumerId::new("chat").unwrap());
    names.subscribe(conn, &chat, Start::Now).unwrap();
    game.create(14, "Unread");
    game.pass_time(40 * DAY);
    assert_eq!(foretold(conn), (1, 0, 1));
}

#[test]
fn a_sweep_goes_on_past_a_locked_namespace_and_reports_it() {
    let game = Game::with(Rules::default().with_retention(DAY).with_wait_limit(HOUR / 10_000));
    game.create(1, "Arin");
    game.create_in(&world(2), 2, "Arin");
    game.pass_time(8 * DAY);
    let blocker = &mut game.connect();
    blocker
        .batch_execute("BEGIN; SELECT FROM name_registry.namespaces WHERE namespace = 'world-1:character' FOR UPDATE")
        .unwrap();

    let error = game.names.sweep(&mut *game.conn()).unwrap_err();
    assert!(error.is_retryable());
    let Error::Unswept { locked, swept, .. } = error else { panic!("{error:?}") };
    assert_eq!((locked, swept.changes), (vec![world(1)], 1));
}
