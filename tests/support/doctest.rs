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
    // Before 1.89, cargo does not run doctests through the runner in `.cargo/config.toml`.
    if std::env::var_os("DATABASE_URL").is_none() {
        let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with-postgres");
        let status = std::process::Command::new(runner).arg(std::env::current_exe().unwrap()).status();
        std::process::exit(i32::from(!status.unwrap().success()));
    }

    let database = TestDatabase::migrated();
    let (names, mut conn) = (PgNameRegistry::default(), database.connect());
    let (world, account) = (Namespace::new("world-1", "character")?, Actor::new(7)?);

    let arin = Subject::creation(&world, &account, &Owner::new("character", 1001)?);
    let _ = names.claim(&mut conn, &arin, "Arin", &RequestId::new("set-up")?)?;
    example(&names, &mut conn, &world, &account)
}
