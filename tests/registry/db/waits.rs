//! What a transaction that hangs costs everyone else, and what a refusal costs the database.

use std::thread::scope;
use std::time::{Duration, Instant};

use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

type Attempt<'a> = (&'static str, Box<dyn Fn(&mut PgConnection) -> Result<()> + 'a>);

fn attempt<'a, T>(
    way: &'static str,
    call: impl Fn(&mut PgConnection) -> Result<T> + 'a,
) -> Attempt<'a> {
    (way, Box::new(move |conn| call(conn).map(drop)))
}

/// Character 20 can rename, 21 was released under a name that is gone, and 22 lives in world 2.
fn game_with_seekers(rules: Rules) -> Game {
    let game = Game::with(rules);
    game.create(20, "Seeker");
    game.create(21, "Lost");
    game.release(21);
    game.create(23, "Lost");
    game.create_in(&world(2), 22, "Traveller");
    game
}

fn ways_to<'a>(game: &'a Game, name: &'a str) -> [Attempt<'a>; 7] {
    let (names, here) = (&game.names, &game.world);
    let traveller = Subject::existing(&world(2), &account(22), &character(22));
    [
        attempt("reserve", |conn| names.reserve(conn, &game.newcomer(9), name)),
        attempt("claim", |conn| names.claim(conn, &game.player(20), name, &request())),
        attempt("claim_all", move |conn| {
            names.claim_all(conn, &[(&game.player(20), name)], &request())
        }),
        attempt("hold", |conn| names.hold(conn, here, &account(9), name, DAY, &request())),
        attempt("force_rename", |conn| {
            names.force_rename(conn, &game.as_staff(20), ForcedRename::to(name, "why"), &request())
        }),
        attempt("restore", |conn| {
            names.restore(conn, &game.player(21), IfTaken::Rename(name), &request())
        }),
        attempt("transfer", move |conn| {
            names.transfer(conn, &traveller, Transfer::to(here).with_name(name), &request())
        }),
    ]
}

/// Whether the work took a transaction id, as every write and row lock does.
fn writes(game: &Game, work: impl FnOnce(&mut PgConnection)) -> bool {
    // diesel does not know of this transaction, so even the calls that must be alone run in it.
    let conn = &mut game.connect();
    conn.batch_execute("BEGIN").unwrap();
    work(conn);
    let with_ids = "pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL \
                    AND state = 'idle in transaction'";
    game.count_on_all_nodes(with_ids) > 0
}

#[test]
fn rivals_of_a_hung_commit_are_refused_without_waiting() {
    let game = game_with_seekers(Rules::default());
    game.create(1, "Arin");
    let token = game.token(&game.player(1), "BOB");

    rolled_back(&mut game.connect(), |hung| {
        let _ = game.names.commit(hung, &game.player(1), &token, &request()).unwrap();
        let conn = &mut game.connect();
        for name in ["BOB", "B0B", "Arin"] {
            for (way, call) in ways_to(&game, name) {
                assert_eq!(code(call(conn)), "taken", "{way} of {name}");
            }
        }

        let restored = game.names.restore(conn, &game.player(21), IfTaken::Placeholder, &request());
        assert!(restored.unwrap().into_inner().needs_name);
    });
}

#[test]
fn refusing_an_unavailable_name_writes_nothing() {
    let game = game_with_seekers(Rules::default());
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "BOB");
    game.token(&game.newcomer(2), "Soon");
    let _ = names.hold(conn, &game.world, &account(3), "Wish", DAY, &request()).unwrap();
    let block = |conn: &mut PgConnection, name| {
        names.block(conn, &game.world, &game_master(), Block::new(name, "why"), &request())
    };
    let _ = block(conn, "Rude").unwrap();

    for (name, expected) in
        [("BOB", "taken"), ("B0B", "taken"), ("Soon", "taken"), ("Wish", "held"), ("Rude", "taken")]
    {
        for (way, call) in ways_to(&game, name) {
            assert!(
                !writes(&game, |conn| assert_eq!(code(call(conn)), expected)),
                "{way} of {name}"
            );
        }
    }
    assert!(!writes(&game, |conn| assert_eq!(code(block(conn, "BOB")), "taken")));
    for (way, call) in ways_to(&game, "Free") {
        assert!(writes(&game, |conn| call(conn).unwrap()), "{way}");
    }
}

#[test]
fn readers_and_the_sweeper_write_nothing_when_there_is_nothing_to_do() {
    let game = Game::with(Rules::default().with_retention(DAY));
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    let chat = &Consumer::new(&game.world, &ConsumerId::new("chat").unwrap());
    names.subscribe(conn, chat, Start::Now).unwrap();
    let head = names.outbox_head(conn, &game.world).unwrap();
    game.execute("DELETE FROM name_registry.write_locks");

    assert!(!writes(&game, |conn| assert!(names.poll(conn, chat).unwrap().is_none())));
    assert!(!writes(&game, |conn| {
        assert_eq!(names.read_events(conn, &game.world, head, 9).unwrap(), []);
        assert_eq!(names.outbox_head(conn, &game.world).unwrap(), head);
    }));
    assert!(!writes(&game, |conn| assert_eq!(names.sweep(conn).unwrap(), Swept::default())));
}

/// Every call gives up long before the default limit, or else this session's own limit ends it.
#[track_caller]
fn every_way_gives_up_soon(game: &Game, setting: &str) {
    rolled_back(&mut game.connect(), |hung| {
        let _ = game.names.claim(hung, &game.newcomer(1), "Arin", &request()).unwrap();
        let erase =
            attempt("erase_owner", |conn| game.names.erase_owner(conn, &game.world, &character(1)));

        let conn = &mut game.connect();
        conn.batch_execute(setting).unwrap();
        let before = text(conn, "current_setting('lock_timeout')");
        for (way, call) in ways_to(game, "Arin").into_iter().chain([erase]) {
            let start = Instant::now();
            let error = call(conn).unwrap_err();
            assert!(matches!(error, Error::LockTimeout(_)) && error.is_retryable(), "{error:?}");
            assert!(start.elapsed() < Duration::from_secs(4), "{way} waited for the default limit");
        }
        assert_eq!(text(conn, "current_setting('lock_timeout')"), before);
    });
}

#[test]
fn the_hosts_shorter_lock_timeout_wins() {
    every_way_gives_up_soon(&game_with_seekers(Rules::default()), "SET lock_timeout = '200ms'");
}

#[test]
fn a_statement_timeout_is_a_retryable_error() {
    let game = game_with_seekers(Rules::default());
    every_way_gives_up_soon(&game, "SET statement_timeout = '500ms'");
}

#[test]
fn the_rules_shorter_limit_wins() {
    let game = game_with_seekers(Rules::default().with_wait_limit(Duration::from_millis(200)));
    every_way_gives_up_soon(&game, "SET lock_timeout = '1min'");
    assert_eq!(
        code(PgNameRegistry::new(Rules::default().with_wait_limit(Duration::ZERO))),
        "invalid_input"
    );
}

#[test]
fn a_call_leaves_the_lock_timeout_of_the_hosts_transaction_as_it_was() {
    let game = game_with_seekers(Rules::default());
    for (way, call) in ways_to(&game, "Arin") {
        rolled_back(&mut game.connect(), |conn| {
            conn.batch_execute("SET LOCAL lock_timeout = '1min'").unwrap();
            call(conn).unwrap();
            assert_eq!(text(conn, "current_setting('lock_timeout')"), "1min", "{way}");
        });
    }
}

/// Each click waits for the one before it, and then for the name.
#[test]
fn one_limit_covers_all_the_waits_of_a_call() {
    const LIMIT: Duration = Duration::from_secs(3);
    let game = game_with_seekers(Rules::default().with_wait_limit(LIMIT));

    rolled_back(&mut game.connect(), |hung| {
        let _ = game.names.claim(hung, &game.newcomer(1), "Arin", &request()).unwrap();
        // Opened beforehand, so that on a busy machine too all six wait before the first gives up.
        let connections = [(); 6].map(|()| game.connect());
        scope(|scope| {
            for (click, mut conn) in (1..).zip(connections) {
                let game = &game;
                scope.spawn(move || {
                    let (conn, ways) = (&mut conn, ways_to(game, "Arin"));
                    let start = Instant::now();
                    assert_eq!(code(ways[1 + click % 2].1(conn)), "lock_timeout");
                    assert!(
                        (LIMIT * 9 / 10..LIMIT * 3 / 2).contains(&start.elapsed()),
                        "{:?}",
                        start.elapsed()
                    );
                });
                game.wait_for_lock_waiters(click.try_into().unwrap());
            }
        });
    });
}

#[test]
fn a_transaction_of_many_calls_takes_a_bounded_share_of_the_lock_table() {
    let game = Game::new();
    rolled_back(&mut game.connect(), |conn| {
        for id in 1..=60 {
            let newcomer = Subject::creation(&world(id), &account(id), &character(id));
            let _ = game.names.claim(conn, &newcomer, "Arin", &request()).unwrap();
        }
        let tickets = "pg_locks JOIN pg_database ON oid = database \
                       WHERE locktype = 'advisory' AND objsubid = 1 AND datname = current_database()";
        let most = game.count_on_each_node(tickets).into_iter().max().unwrap();
        assert!((1..=160).contains(&most), "{most}");

        // The rows alone still keep a rival out.
        let rival = &mut game.connect();
        rival.batch_execute("SET lock_timeout = '100ms'").unwrap();
        let newcomer = Subject::creation(&world(60), &account(1), &character(1));
        assert_eq!(code(game.names.claim(rival, &newcomer, "Arin", &request())), "lock_timeout");
    });
}

#[test]
fn an_advisory_lock_of_the_hosts_on_a_namespace_stops_no_write() {
    let game = Game::with(Rules::default().with_wait_limit(Duration::from_secs(1)));
    game.create(1, "Arin");
    let worker = &mut game.connect();
    let keys = "SELECT hashtextextended('world-1:character', seed) FROM generate_series(-1, 100) AS seed
                UNION ALL SELECT hashtext('world-1:character') UNION ALL SELECT generate_series(0, 100)";
    worker
        .batch_execute(&format!("SELECT pg_advisory_lock(key) FROM ({keys}) AS keys (key)"))
        .unwrap();
    game.rename(1, "Mira").unwrap();
    game.import(&game.world, [(2, "Nova")]);
}

/// On a new connection, so that each routine is compiled while the tables are locked.
#[test]
fn the_shorter_limit_wins_for_reads_and_writes_behind_a_locked_table() {
    const ALL_THREE: &str =
        "LOCK name_registry.claims; LOCK name_registry.owners; LOCK name_registry.changes";
    let short = Duration::from_millis(100);
    let locks = [
        (
            "REINDEX TABLE name_registry.claims; REINDEX TABLE name_registry.owners; REINDEX TABLE name_registry.changes",
            short,
            "1min",
        ),
        (ALL_THREE, short, "0"),
        (ALL_THREE, HOUR, "100ms"),
    ];
    for (lock, wait_limit, hosts_limit) in locks {
        let game = game_with_seekers(Rules::default());
        let names = &PgNameRegistry::new(Rules::default().with_wait_limit(wait_limit)).unwrap();
        let (here, seeker, owner) = (&game.world, &game.player(20), &character(20));
        let calls = [
            attempt("claim", |conn| names.claim(conn, seeker, "Arin", &request())),
            attempt("reserve", |conn| names.reserve(conn, seeker, "Arin")),
            attempt("commit", |conn| names.commit(conn, seeker, &Token::generate()?, &request())),
            attempt("release", |conn| names.release(conn, seeker, &request())),
            attempt("check", |conn| names.check(conn, here, "Arin")),
            attempt("check_for", |conn| names.check_for(conn, seeker, "Arin")),
            attempt("lookup", |conn| names.lookup(conn, here, "Arin")),
            attempt("name_of", |conn| names.name_of(conn, here, owner)),
            attempt("history", |conn| names.history(conn, here, owner, Page::first(1))),
            attempt("search", |conn| names.search(conn, here, "a", Page::first(1))),
            attempt("status", |conn| names.status(conn, here, owner)),
            attempt("export_owner", |conn| names.export_owner(conn, here, owner)),
            attempt("audit", |conn| names.audit(conn, here)),
        ];
        rolled_back(&mut game.connect(), |dba| {
            // One at a time, since Citus sends a worker the whole text of a REINDEX.
            lock.split(';').for_each(|statement| dba.batch_execute(statement).unwrap());
            for (way, call) in &calls {
                let conn = &mut game.connect();
                conn.batch_execute(&format!("SET lock_timeout = '{hosts_limit}'")).unwrap();
                let start = Instant::now();
                assert_eq!(code(call(conn)), "lock_timeout", "{way}");
                assert!(
                    start.elapsed() < Duration::from_secs(4),
                    "{way} waited for the default limit"
                );
            }
        });
    }
}

/// A batch takes no places in the queue, so the rename first waits for a row, and then in the queue.
#[test]
fn one_limit_covers_a_wait_for_a_batch_and_then_for_a_rival() {
    const LIMIT: Duration = Duration::from_secs(3);
    let game = Game::with(Rules::default().with_wait_limit(LIMIT));
    game.import(&game.world, (1..=100).map(|id| (id, format!("Name {id}"))));
    let owners: Vec<_> = (1..=100).map(|id| (character(id), 1.into())).collect();
    let (batch, hold) = (&mut game.connect(), HoldLength::Exactly(DAY));
    batch.batch_execute("BEGIN").unwrap();
    game.names.reclaim(batch, &game.world, &game_master(), &owners, hold, "inactive").unwrap();

    rolled_back(&mut game.connect(), |rival| {
        let _ = game.names.claim(rival, &game.newcomer(200), "Arin", &request()).unwrap();
        scope(|scope| {
            let rename = scope.spawn(|| {
                let (conn, start) = (&mut game.connect(), Instant::now());
                (code(game.names.claim(conn, &game.player(1), "Arin", &request())), start.elapsed())
            });
            game.wait_for_lock_waiters(1);
            std::thread::sleep(LIMIT * 3 / 4);
            batch.batch_execute("ROLLBACK").unwrap();
            let (code, waited) = rename.join().unwrap();
            assert!(code == "lock_timeout" && waited < LIMIT * 3 / 2, "{code} after {waited:?}");
        });
    });
}
