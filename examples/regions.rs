//! Global names over an authority and two worlds, each a database of its own, with two crashes and
//! their repair. Run it with `cargo run --example regions`.

#[path = "../tests/support/database.rs"]
mod database;

use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::regions::{Admission, Prepared, World, WorldId};
use name_registry::{Actor, Namespace, Owner, PgNameRegistry, RequestId, Result, Subject};

use self::database::TestDatabase;

/// A real game leaves the default of a minute.
const GRACE: Duration = Duration::from_millis(1);

diesel::table! { characters (id) { id -> Text, name -> Text } }

struct Game {
    names: PgNameRegistry,
    global: Namespace,
    authority: TestDatabase,
    seoul: TestDatabase,
    virginia: TestDatabase,
}

impl Game {
    fn connect_to(&self, world: &WorldId) -> PgConnection {
        if world.as_str() == "seoul" { self.seoul.connect() } else { self.virginia.connect() }
    }

    /// Step 1, at the authority. The world is part of the id, so no two worlds share one.
    fn prepare(&self, world: &str, account: i32, name: &str) -> Result<Prepared> {
        let owner = Owner::new("character", format!("{world}-{account}"))?;
        let subject = Subject::creation(&self.global, &Actor::new(account)?, &owner);
        let (conn, world) =
            (&mut self.authority.connect(), World::new(&WorldId::new(world)?).with_grace(GRACE));

        let token = self.names.reserve(conn, &subject, name)?.token;
        Ok(self.names.prepare(conn, &subject, &token, &world, &RequestId::new(name)?)?.into_inner())
    }

    /// Step 2, in the world's own transaction.
    fn admit(&self, prepared: &Prepared) -> Result<Admission> {
        self.connect_to(&prepared.world).transaction(|conn| {
            let outcome = self.names.admit(conn, prepared)?;
            if outcome.is_applied() {
                let character =
                    (characters::id.eq(prepared.owner.id()), characters::name.eq(&prepared.name));
                diesel::insert_into(characters::table).values(character).execute(conn)?;
            }
            Ok(outcome.into_inner())
        })
    }

    /// Step 3, at the authority.
    fn confirm(&self, admission: &Admission) -> Result<()> {
        self.names.confirm(&mut self.authority.connect(), admission).map(drop)
    }
}

fn main() -> Result<()> {
    let [authority, seoul, virginia] = [(); 3].map(|()| TestDatabase::migrated());
    for world in [&seoul, &virginia] {
        world
            .connect()
            .batch_execute("CREATE TABLE characters (id text PRIMARY KEY, name text NOT NULL)")?;
    }
    let global = Namespace::new("global", "character")?;
    let game = Game { names: PgNameRegistry::default(), global, authority, seoul, virginia };

    println!("1. Seoul creates Arin: prepare, admit, confirm.");
    game.confirm(&game.admit(&game.prepare("seoul", 1, "Arin")?)?)?;
    println!(
        "   Virginia asks for ARIN: {}",
        game.prepare("virginia", 2, "ARIN").expect_err("it is taken")
    );

    println!(
        "2. Virginia's server stalls before it admits Mira. Seoul's crashes before it confirms 별빛."
    );
    let stalled = game.prepare("virginia", 3, "Mira")?;
    let _never_confirmed = game.admit(&game.prepare("seoul", 4, "별빛")?)?;

    let conn = &mut game.authority.connect();
    std::thread::sleep(GRACE);
    let repaired = game.names.reconcile(conn, &game.global, |prepared| {
        game.names.revoke(&mut game.connect_to(&prepared.world), &prepared)
    })?;
    println!(
        "3. The reconciler asks each world: {} confirmed, {} freed.",
        repaired.confirmed, repaired.withdrawn
    );
    assert_eq!((repaired.confirmed, repaired.withdrawn), (1, 1));

    println!("4. Seoul takes Mira. Then Virginia's stalled request wakes up.");
    game.confirm(&game.admit(&game.prepare("seoul", 5, "Mira")?)?)?;
    println!("   its admit fails: {}", game.admit(&stalled).expect_err("it was revoked"));

    println!("5. The worlds and the authority agree.");
    let mut everyone = Vec::new();
    for world in [&game.seoul, &game.virginia] {
        everyone.extend(
            characters::table
                .order(characters::id)
                .load::<(String, String)>(&mut world.connect())?,
        );
    }
    for (id, name) in &everyone {
        println!("   {id} is {name}");
        assert!(
            game.names
                .lookup(conn, &game.global, name)?
                .is_some_and(|found| found.owner.id() == id)
        );
    }
    assert_eq!((everyone.len(), game.names.audit(conn, &game.global)?.names), (3, 3));
    Ok(())
}
