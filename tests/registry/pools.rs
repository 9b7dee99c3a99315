//! Blocking pools, and PgBouncer in transaction mode.

use std::process::{Child, Stdio};

use diesel::connection::{CacheSize, LoadConnection};
use diesel::pg::Pg;
use name_registry::outbox::Position;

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

struct PgBouncer(Child);

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
#[ignore = "needs PGBOUNCER, the path of that program"]
fn eight_clients_share_two_server_connections_through_pgbouncer() {
    let cluster = Cluster::start(&[]);
    let (database, folder) = (TestDatabase::on(&cluster.url()), cluster.folder().display());
    let configuration = format!(
        "[databases]\n* = host={folder} port=5432 user=postgres\n\
         [pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n\
         pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    );
    std::fs::write(cluster.folder().join("pgbouncer.ini"), configuration).unwrap();
    let mut command = cluster.command(std::env::var("PGBOUNCER").expect("PGBOUNCER is set"));
    let _pgbouncer = PgBouncer(command.arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap());

    let url = &with_parameter(&database.url(), "port", "6432");
    eventually("PgBouncer listens", || PgConnection::establish(url).is_ok());
    let client = |id: i64| {
        let conn = &mut connect(url);
        conn.set_prepared_statement_cache_size(CacheSize::Disabled);
        schema::migrate(conn).unwrap();
        (0..10)
            .map(|round| play(conn, round * 10 + id, &format!("Arin {round}")))
            .collect::<Vec<_>>()
    };

    let results: Vec<_> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..8).map(|id| scope.spawn(move || client(id))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(refusal).collect();
    assert_eq!(refusals, vec![Refusal::Taken; 70]);
}
