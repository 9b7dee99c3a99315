//! 32 players want one name at the same moment. Run it with `cargo run --example race`.

#[path = "../tests/support/database.rs"]
mod database;

use std::sync::Barrier;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::{
    Actor, Error, Namespace, Owner, PgNameRegistry, Refusal, RequestId, Result, Subject,
};

use self::database::TestDatabase;

const PLAYERS: usize = 32;
const SPELLINGS: [&str; 4] = ["BOB", "bob", "Ｂｏｂ", "B0B"];

diesel::table! { characters (id) { id -> Integer, name -> Text } }

/// Every player looks, and once all have looked, every player who saw the name free takes it.
/// Returns how many got it.
fn race(
    database: &TestDatabase,
    is_free: impl Fn(&mut PgConnection, &str) -> Result<bool> + Sync,
    take: impl Fn(&mut PgConnection, i32, &str) -> Result<()> + Sync,
) -> Result<usize> {
    let all_have_looked = Barrier::new(PLAYERS);
    let play = |mut conn: PgConnection, id: i32, name: &str| {
        let saw_it_free = is_free(&mut conn, name);
        all_have_looked.wait();
        match if saw_it_free? { take(&mut conn, id, name) } else { Err(Refusal::Taken.into()) } {
            Ok(()) => Ok(1),
            Err(Error::Refused(_)) => Ok(0),
            Err(error) => Err(error),
        }
    };

    let connections: Vec<_> = (0..PLAYERS).map(|_| database.connect()).collect();
    std::thread::scope(|scope| {
        let players: Vec<_> = (connections.into_iter().zip(1..).zip(SPELLINGS.iter().cycle()))
            .map(|((conn, id), name)| scope.spawn(move || play(conn, id, name)))
            .collect();
        players.into_iter().map(|player| player.join().expect("no player panics")).sum()
    })
}

fn main() -> Result<()> {
    let database = TestDatabase::migrated();
    database.connect().batch_execute(&format!(
        "CREATE TABLE characters AS SELECT id, 'Player ' || id AS name FROM generate_series(1, {PLAYERS}) AS id"
    ))?;
    println!("{PLAYERS} connections want one name, spelt {}.", SPELLINGS.join(", "));

    let owners = race(
        &database,
        |conn, name| {
            Ok(characters::table
                .filter(characters::name.ilike(name))
                .count()
                .get_result::<i64>(conn)?
                == 0)
        },
        |conn, id, name| {
            diesel::update(characters::table.find(id))
                .set(characters::name.eq(name))
                .execute(conn)?;
            Ok(())
        },
    )?;
    println!("Check, then update: the name has {owners} owners.");
    assert!(owners > 1);

    let (names, world) = (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
    let owners = race(
        &database,
        |conn, name| Ok(names.check(conn, &world, name)?.is_available()),
        |conn, id, name| {
            let subject =
                Subject::creation(&world, &Actor::new(id)?, &Owner::new("character", id)?);
            names.claim(conn, &subject, name, &RequestId::new("race")?).map(drop)
        },
    )?;
    println!(
        "With the registry:  the name has {owners} owner, and {} players were refused.",
        PLAYERS - owners
    );
    assert_eq!(owners, 1);
    Ok(())
}
