//! Blocking pools, and PgBouncer in transaction mode.

use std::process::{Child, Stdio};

use diesel::connection::{CacheSize, LoadConnection};
use diesel::pg::Pg;
use diesel_async::{AsyncConnection as _, AsyncPgConnection};
use name_registry::outbox::Position;
use name_registry::retry::Retry;

use crate::cluster::Cluster;
use crate::database::{TestDatabase, connect, with_parameter};
use crate::game::*;

/// Takes the name in a transaction, renames twice more, and reads it all back.
fn play<C: LoadConnection<Backend = Pg>>(conn: &mut C, id: i64, name: &str) -> Result<()> {
    let (names, world) = (PgNameRegistry::default(), world(1));
    let newcomer = Subject::creation(&world, &account(id), &character(id));
    let token = names.reserve(conn, &newcomer, &format!("Player {id}"))?.token;
    let _ = conn.transaction(|conn| names.commit(conn, &newcomer, &token, &request()))?;

    assert_eq!(names.lookup(conn, &world, &format!("player {id}"))?.unwrap().owner, character(id));
    assert!(!names.read_events(conn, &world, Position::START, 9)?.is_empty());
    names
        .claim(conn, &Subject::existing(&world, &account(id), &character(id)), name, &request())
        .map(drop)
}

#[test]
fn an_r2d2_connection_serves_every_module() {
    let game = Game::new();
    let manager = diesel::r2d2::ConnectionManager::<PgConnection>::new(game.database.url());
    let conn =
        &mut diesel::r2d2::Pool::builder().max_size(1).build(manager).unwrap().get().unwrap();

    schema::migrate(conn).unwrap();
    play(conn, 1, "Arin").unwrap();
    let rows = [Ok::<_, Error>(import::Row::new("character", 1, "Arin"))];
    assert_eq!(import::drift(&game.names, conn, &game.world, rows).unwrap().total, 0);
}

#[tokio::test]
async fn deadpool_diesel_runs_the_blocking_registry() {
    let game = Game::new();
    let manager = deadpool_diesel::postgres::Manager::new(
        game.database.url(),
        deadpool_diesel::Runtime::Tokio1,
    );
    let pool = deadpool_diesel::postgres::Pool::builder(manager).build().unwrap();

    pool.get().await.unwrap().interact(|conn| play(conn, 1, "Arin")).await.unwrap().unwrap();
    assert_eq!(game.holder("Arin"), Some(1));
}

/// Has two server connections, and hands them out in turn.
struct PgBouncer {
    process: Child,
    url: String,
    /// It follows named prepared statements, as versions from 1.21 can.
    keeps_statements: bool,
    database: TestDatabase,
    cluster: Cluster,
}

impl PgBouncer {
    fn start() -> Self {
        let (program, cluster) =
            (std::env::var("PGBOUNCER").expect("PGBOUNCER is set"), Cluster::start(&["fsync=off"]));
        let banner =
            String::from_utf8(cluster.command(&program).arg("--version").output().unwrap().stdout)
                .unwrap();
        let keeps_statements = banner.split('.').nth(1).unwrap().parse::<u32>().unwrap() >= 21;

        let (database, folder) = (TestDatabase::on(&cluster.url()), cluster.folder().display());
        let configuration = format!(
            "[databases]\n* = host={folder} port=5432 user=postgres\n\
             [pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n{}",
            if keeps_statements { "max_prepared_statements = 200\n" } else { "" }
        );
        std::fs::write(cluster.folder().join("pgbouncer.ini"), configuration).unwrap();
        let process =
            cluster.command(program).arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap();

        let url = with_parameter(&database.url(), "port", "6432");
        let pgbouncer = Self { process, url, keeps_statements, database, cluster };
        eventually("PgBouncer listens", || PgConnection::establish(&pgbouncer.url).is_ok());
        pgbouncer
    }

    /// As the docs say to.
    fn connect(&self) -> PgConnection {
        let mut conn = connect(&self.url);
        if !self.keeps_statements {
            conn.set_prepared_statement_cache_size(CacheSize::Disabled);
        }
        conn
    }

    async fn connect_async(&self) -> AsyncPgConnection {
        // To this driver a second port is another server to try, and not an override.
        AsyncPgConnection::establish(&self.url.replace("port=5432&", "")).await.unwrap()
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Eight clients play ten rounds, and in each all want the same name.
fn assert_one_winner_a_round(client: impl Fn(i64) -> Vec<Result<()>> + Sync) {
    let results: Vec<_> = std::thread::scope(|scope| {
        let client = &client;
        let clients: Vec<_> = (0..8).map(|id| scope.spawn(move || client(id))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(refusal).collect();
    assert_eq!(refusals, vec![Refusal::Taken; 70]);
}

#[test]
#[ignore = "needs PGBOUNCER, the path of that program"]
fn eight_clients_share_two_server_connections_through_pgbouncer() {
    let pgbouncer = PgBouncer::start();
    assert_one_winner_a_round(|id| {
        let conn = &mut pgbouncer.connect();
        schema::migrate(conn).unwrap();
        (0..10).map(|round| play(conn, round * 10 + id, &format!("Arin {round}"))).collect()
    });
}

async fn play_async(conn: &mut AsyncPgConnection, id: i64, name: &str) -> Result<()> {
    let (names, world) = (AsyncPgNameRegistry::default(), world(1));
    let newcomer = Subject::creation(&world, &account(id), &character(id));
    let token = names.reserve(conn, &newcomer, &format!("Player {id}")).await?.token;
    let commit = async |conn: &mut _| names.commit(conn, &newcomer, &token, &request()).await;
    let _ = Retry::default().transaction_async(conn, commit).await?;

    assert!(names.lookup(conn, &world, &format!("player {id}")).await?.is_some());
    assert!(!names.read_events(conn, &world, Position::START, 9).await?.is_empty());
    let player = Subject::existing(&world, &account(id), &character(id));
    names.claim(conn, &player, name, &request()).await.map(drop)
}

#[test]
#[ignore = "needs PGBOUNCER, at version 1.21 or later"]
fn eight_async_clients_share_two_server_connections_through_a_recent_pgbouncer() {
    let pgbouncer = PgBouncer::start();
    assert!(pgbouncer.keeps_statements, "diesel-async needs PgBouncer 1.21 or later");
    schema::migrate(&mut pgbouncer.connect()).unwrap();

    assert_one_winner_a_round(|id| {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (conn, mut results) = (&mut pgbouncer.connect_async().await, Vec::new());
            for round in 0..10 {
                results.push(play_async(conn, round * 10 + id, &format!("Arin {round}")).await);
            }
            results
        })
    });
}

/// A backend that is killed outright says no last word, so the error is PgBouncer's own.
#[test]
#[ignore = "needs PGBOUNCER, the path of that program"]
fn a_server_that_pgbouncer_loses_is_a_lost_connection() {
    for is_async in [false, true] {
        let pgbouncer = PgBouncer::start();
        schema::migrate(&mut pgbouncer.connect()).unwrap();
        let newcomer = &Subject::creation(&world(1), &account(1), &character(1));
        let (blocker, watcher) =
            (&mut pgbouncer.database.connect(), &mut pgbouncer.database.connect());
        blocker.batch_execute("BEGIN; LOCK name_registry.write_gates").unwrap();

        let reserve = || {
            if !is_async {
                return PgNameRegistry::default().reserve(
                    &mut pgbouncer.connect(),
                    newcomer,
                    "Arin",
                );
            }
            tokio::runtime::Runtime::new().unwrap().block_on(async {
                let (names, conn) =
                    (AsyncPgNameRegistry::default(), &mut pgbouncer.connect_async().await);
                let reserve = async |conn: &mut _| names.reserve(conn, newcomer, "Arin").await;
                Retry::default().transaction_async(conn, reserve).await
            })
        };
        std::thread::scope(|scope| {
            let call = scope.spawn(reserve);
            let waiter =
                "SELECT coalesce(max(pid), 0) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
            eventually("the call waits", || number(watcher, waiter) > 0);
            let kill = format!("kill -KILL {}", number(watcher, waiter));
            assert!(
                pgbouncer.cluster.command("sh").args(["-c", &kill]).status().unwrap().success()
            );
            assert_eq!(code(call.join().unwrap()), "connection_lost");
        });
    }
}
