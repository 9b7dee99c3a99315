// The hidden set-up of the doctests.

#[allow(unused_imports)]
use diesel::{connection::SimpleConnection, prelude::*};
use name_registry::*;

mod database {
    #![allow(dead_code)]
    include!("database.rs");
}
use database::TestDatabase;

/// Runs an example in a world where account 7 has character 1001, named Arin.
fn doctest(example: impl FnOnce(&PgNameRegistry, &mut PgConnection, &Namespace, &Actor) -> Result<()>) -> Result<()> {
    let database = TestDatabase::migrated();
    let (names, mut conn) = (PgNameRegistry::default(), database.connect());
    let (world, account) = (Namespace::new("world-1", "character")?, Actor::new(7)?);

    let arin = Subject::creation(&world, &account, &Owner::new("character", 1001)?);
    let _ = names.claim(&mut conn, &arin, "Arin", &RequestId::new("set-up")?)?;
    example(&names, &mut conn, &world, &account)
}
