//! Global names over an authority and two worlds, each a database of its own, with two crashes,
//! their repair and a staff rename. Run it with `cargo run --example regions`.

#[path = "../tests/support/database.rs"]
mod database;

use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::regions::{Admission, Notice, Prepared, Receipt, World, WorldId};
use name_registry::staff::ForcedRename;
use name_registry::{
    Actor, Change, Namespace, Outcome, Owner, PgNameRegistry, RequestId, Result, Subject,
};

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
    fn connect_to(&self, world: &str) -> PgConnection {
        if world == "seoul" { self.seoul.connect() } else { self.virginia.connect() }
    }

    /// Step 1, at the authority. The world is part of the id, so no two worlds share one.
    fn prepare(&self, world: &str, account: i32, name: &str) -> Result<Prepared> {
        let owner = Owner::new("character", format!("{world}-{account}"))?;
        let subject = Subject::creation(&self.global, &Actor::new(account)?, &owner);
        let (conn, world) =
            (&mut self.authority.connect(), World::new(&WorldId::new(world)?).with_grace(GRACE));

        Ok(self.names.prepare(conn, &subject, name, &world, &RequestId::new(name)?)?.into_inner())
    }

    /// Step 2, in the world's own transaction.
    fn admit(&self, prepared: &Prepared) -> Result<Admission> {
        self.connect_to(prepared.world.as_str()).transaction(|conn| {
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
    fn confirm(&self, admission: &Admission) -> Result<Outcome<Change>> {
        self.names.confirm(&mut self.authority.connect(), admission)
    }

    /// A client's one request. Sent again, each step that was done before is a replay.
    fn create(&self, world: &str, account: i32, name: &str) -> Result<Outcome<Change>> {
        self.confirm(&self.admit(&self.prepare(world, account, name)?)?)
    }

    /// In the owner's world, for a change that the authority has made by itself.
    fn heed(&self, notice: &Notice) -> Result<Receipt> {
        let id = notice.change.owner.id();
        let (world, _) = id.split_once('-').expect("an id starts with its world");
        self.connect_to(world).transaction(|conn| {
            let outcome = self.names.heed(conn, notice)?;
            if outcome.is_applied() {
                let name = characters::name.eq(notice.change.name());
                diesel::update(characters::table.find(id)).set(name).execute(conn)?;
            }
            Ok(outcome.into_inner())
        })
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
    let created = game.create("seoul", 1, "Arin")?.into_inner();
    assert_eq!(game.create("seoul", 1, "Arin")?, Outcome::Replayed(created));
    println!("   the client sends its request again, and that is a replay");
    println!(
        "   Virginia asks for ARIN: {}",
        game.create("virginia", 2, "ARIN").expect_err("it is taken")
    );

    println!(
        "2. Virginia's server stalls before it admits Mira. Seoul's crashes before it confirms 별빛."
    );
    let stalled = game.prepare("virginia", 3, "Mira")?;
    let _never_confirmed = game.admit(&game.prepare("seoul", 4, "별빛")?)?;

    let conn = &mut game.authority.connect();
    std::thread::sleep(GRACE);
    let repaired = game.names.reconcile(conn, &game.global, |prepared| {
        game.names.revoke(&mut game.connect_to(prepared.world.as_str()), &prepared)
    })?;
    println!(
        "3. The reconciler asks each world: {} confirmed, {} freed.",
        repaired.confirmed, repaired.withdrawn
    );
    assert_eq!((repaired.confirmed, repaired.withdrawn), (1, 1));

    println!("4. Seoul takes Mira. Then Virginia's stalled request wakes up.");
    let _ = game.create("seoul", 5, "Mira")?;
    println!("   its admit fails: {}", game.admit(&stalled).expect_err("it was revoked"));

    println!("5. Staff rename Arin to Nova at the authority. Seoul has yet to hear of it.");
    let arin =
        Subject::existing(&game.global, &Actor::new("gm-3")?, &Owner::new("character", "seoul-1")?);
    let order = ForcedRename::to("Nova", "report 4471");
    let _ = game.names.force_rename(conn, &arin, order, &RequestId::new(4471)?)?;
    let too_soon = game.create("virginia", 6, "Arin").expect_err("Seoul still shows it");
    println!("   Virginia asks for Arin: {too_soon}");
    assert_eq!(too_soon.code(), "pending");

    // Run this beside the reconciler too, in case a server crashes before it gets here.
    let notified = game.names.notify_worlds(conn, &game.global, |notice| game.heed(&notice))?;
    assert_eq!((notified.heeded, notified.waiting.len()), (1, 0));
    let _ = game.create("virginia", 6, "Arin")?;
    println!("   Seoul heeds the notice, and then Virginia gets Arin");

    println!("6. The worlds and the authority agree.");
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
    assert_eq!((everyone.len(), game.names.audit(conn, &game.global)?.names), (4, 4));
    Ok(())
}
