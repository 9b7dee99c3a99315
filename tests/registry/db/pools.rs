//! diesel's blocking pools.

use diesel::connection::LoadConnection;
use diesel::pg::Pg;
use name_registry::outbox::Position;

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
