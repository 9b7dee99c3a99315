//! Two worlds, each a database of its own: a transfer there and back, and then a merge. The game's
//! own table keeps in step, whichever step is interrupted. Run it with `cargo run --example worlds`.

#[path = "../tests/support/database.rs"]
mod database;

use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::dsl;
use diesel::prelude::*;
use name_registry::import::{Import, Row, drift};
use name_registry::regions::{self, Prepared, Verdict};
use name_registry::staff::{Block, ForcedRename};
use name_registry::worlds::{Arrival, Begun, Departure, Move, WorldId};
use name_registry::{
    Actor, Change, Error, InvalidInput, Namespace, Outcome, Owner, PgNameRegistry, RequestId,
    Result, Rules, Subject, Transfer,
};

use self::database::TestDatabase;

const MONTH: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A real game leaves the default of a minute.
const GRACE: Duration = Duration::from_millis(1);
/// A merge adds this to the source's ids. It is more than any id of the target.
const ID_OFFSET: i32 = 1000;

diesel::table! { characters (world, id) { world -> Text, id -> Integer, name -> Text, level -> Integer } }

#[derive(Queryable, Insertable)]
struct Character {
    world: String,
    id: i32,
    name: String,
    level: i32,
}

struct World {
    id: WorldId,
    namespace: Namespace,
    names: PgNameRegistry,
    database: TestDatabase,
}

/// Transfers.
impl World {
    /// If this is interrupted, the request can be sent again. If it never is, `reconcile` ends it.
    fn transfer(&self, player: &Subject, to: &Self, new_id: i32, request: &str) -> Result<()> {
        let departure = self.depart(player, to, new_id, request)?;
        let arrived = to.arrive(&departure, self);
        let _ = self.settle(&departure.prepared, to)?;
        arrived
    }

    /// Step 1, in the source. Log the character out first: the registry freezes only its name.
    fn depart(&self, player: &Subject, to: &Self, new_id: i32, request: &str) -> Result<Departure> {
        let (conn, new_owner) = (&mut self.connect(), owner(new_id)?);
        let transfer = Transfer::to(&to.namespace).with_owner(&new_owner);
        let world = regions::World::new(&to.id).with_grace(GRACE);
        let outcome =
            self.names.depart(conn, player, transfer, &world, &RequestId::new(request)?)?;
        Ok(outcome.into_inner())
    }

    /// Step 2, in the target's own transaction.
    fn arrive(&self, departure: &Departure, from: &Self) -> Result<()> {
        self.connect().transaction(|conn| {
            if let Outcome::Applied(Arrival { change, .. }) = self.names.arrive(conn, departure)? {
                let old_row = from.row(departure.prepared.owner.id_as()?);
                let level = old_row.select(characters::level).first(&mut from.connect())?;
                self.insert(conn, change.owner.id_as()?, change.name(), level)?;
            }
            Ok(())
        })
    }

    /// Step 3, in the source. `revoke` calls the transfer off only if the character has not arrived.
    fn settle(&self, prepared: &Prepared, to: &Self) -> Result<Verdict> {
        let verdict = self.names.revoke(&mut to.connect(), prepared)?;
        self.connect().transaction(|conn| match &verdict {
            Verdict::Admitted(admission) => {
                if self.names.confirm(conn, admission)?.is_applied() {
                    diesel::delete(self.row(prepared.owner.id_as()?)).execute(conn)?;
                }
                Ok(())
            }
            Verdict::Revoked(revocation) => self.names.withdraw(conn, revocation),
        })?;
        Ok(verdict)
    }

    /// Run it every minute. With a bare `revoke` in place of `settle`, the old row would stay.
    fn reconcile(&self, worlds: &[&Self]) -> Result<()> {
        let find = |id| *worlds.iter().find(|world| world.id == id).expect("all are listed");
        let report = self.names.reconcile(&mut self.connect(), &self.namespace, |prepared| {
            match self.settle(&prepared, find(prepared.world.clone())) {
                // A world takes its verdicts along when it moves.
                Err(Error::Moved { database, .. }) => self.settle(&prepared, find(database)),
                settled => settled,
            }
        })?;
        report.waiting.into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// Merges.
impl World {
    /// Close the source to players first. If this is interrupted, or is refused as pending because
    /// the reconciler has yet to settle a transfer, run it again from the start.
    fn merge_into(&self, target: &Self) -> Result<()> {
        self.move_to(target)?;

        let conn = &mut target.connect();
        let merge = Import::new(&self.names, &target.namespace, &format!("merge {}", self.id))?
            .merging(&self.namespace, |old| owner(old.id_as::<i32>()? + ID_OFFSET))?;
        merge.plan_merge(conn)?;
        merge.apply(conn, |_| {})?;

        // Only now, since a merge can be abandoned until it is done. Nobody was ranked, so the
        // target's own characters have kept their names.
        for old_id in self.rows().select(characters::id).load::<i32>(conn)? {
            let id = old_id + ID_OFFSET;
            let current = self.names.name_of(conn, &target.namespace, &owner(id)?)?;
            let merged = (
                characters::world.eq(target.id.as_str()),
                characters::id.eq(id),
                characters::name.eq(current.expect("every character has a name").name),
            );
            diesel::update(self.row(old_id)).set(merged).execute(conn)?;
        }
        Ok(())
    }

    /// Takes this world, still a world of its own, to the other's database.
    fn move_to(&self, target: &Self) -> Result<()> {
        let (old, new) = (&mut self.connect(), &mut target.connect());
        let order = Move::new(&self.namespace, &target.id);

        // Otherwise the new rows are the true ones by now, and must not be copied over.
        if self.names.begin_move(old, new, order, |_| {})? == Begun::Copied {
            let rows: Vec<Character> = self.rows().load(old)?;
            new.transaction(|new| {
                diesel::delete(self.rows()).execute(new)?;
                diesel::insert_into(characters::table).values(rows).execute(new)
            })?;
        }
        self.names.finish_move(old, new, order, |_| {})?;
        diesel::delete(self.rows()).execute(old)?;
        Ok(())
    }
}

/// The rest of the game.
impl World {
    fn open(id: &str) -> Result<Self> {
        let database = TestDatabase::migrated();
        database.connect().batch_execute(
            "CREATE TABLE characters (
                world text, id integer, name text NOT NULL, level integer NOT NULL, PRIMARY KEY (world, id)
            )",
        )?;
        let names = PgNameRegistry::new(Rules::default().with_cooldown(MONTH))?;
        Ok(Self {
            id: WorldId::new(id)?,
            namespace: Namespace::new(id, "character")?,
            names,
            database,
        })
    }

    fn connect(&self) -> PgConnection {
        self.database.connect()
    }

    fn rows(&self) -> dsl::Filter<characters::table, dsl::Eq<characters::world, &str>> {
        characters::table.filter(characters::world.eq(self.id.as_str()))
    }

    fn row(&self, id: i32) -> dsl::Find<characters::table, (&str, i32)> {
        characters::table.find((self.id.as_str(), id))
    }

    fn insert(&self, conn: &mut PgConnection, id: i32, name: &str, level: i32) -> Result<()> {
        let character = Character { world: self.id.to_string(), id, name: name.to_owned(), level };
        diesel::insert_into(characters::table).values(character).execute(conn)?;
        Ok(())
    }

    fn create(&self, account: i32, id: i32, name: &str, level: i32) -> Result<Subject> {
        let (account, character) = (Actor::new(account)?, owner(id)?);
        let subject = Subject::creation(&self.namespace, &account, &character);
        self.connect().transaction(|conn| {
            match self.names.claim(conn, &subject, name, &RequestId::new(name)?)? {
                Outcome::Applied(change) => self.insert(conn, id, change.name(), level),
                Outcome::Replayed(_) => Ok(()),
            }
        })?;
        Ok(Subject::existing(&self.namespace, &account, &character))
    }

    /// Makes a change of name and stores it, in one transaction.
    fn store(
        &self,
        rename: impl FnOnce(&mut PgConnection) -> Result<Outcome<Change>>,
    ) -> Result<()> {
        self.connect().transaction(|conn| {
            if let Outcome::Applied(change) = rename(conn)? {
                let row = self.row(change.owner.id_as()?);
                diesel::update(row).set(characters::name.eq(change.name())).execute(conn)?;
            }
            Ok(())
        })
    }

    fn rename(&self, player: &Subject, name: &str) -> Result<()> {
        self.store(|conn| self.names.claim(conn, player, name, &RequestId::random()?))
    }

    /// The id and level of every character, once the registry is seen to agree on all the names.
    fn roster(&self) -> Result<Vec<(i32, i32)>> {
        let conn = &mut self.connect();
        let all: Vec<Character> = characters::table.order(characters::id).load(conn)?;
        for Character { world, id, name, .. } in &all {
            println!("   {world} {id} is {name}");
        }
        let rows = all.iter().map(|row| Ok::<_, Error>(Row::new("character", row.id, &row.name)));
        assert_eq!(drift(&self.names, conn, &self.namespace, rows)?.differences, []);
        Ok(all.iter().map(|row| (row.id, row.level)).collect())
    }
}

fn owner(id: i32) -> Result<Owner, InvalidInput> {
    Owner::new("character", id)
}

fn expect_error<T: std::fmt::Debug>(what: &str, code: &str, result: Result<T>) {
    let error = result.expect_err(what);
    println!("   {what}: {error}");
    assert_eq!(error.code(), code);
}

fn main() -> Result<()> {
    let (seoul, busan) = (&World::open("seoul")?, &World::open("busan")?);
    let (names, staff) = (&seoul.names, Actor::new("gm-3")?);
    let arin = seoul.create(7, 1, "Rude Word", 60)?;
    let mira = seoul.create(8, 2, "Mira", 12)?;
    busan.create(9, 1, "MIRA", 35)?;

    println!("1. In Seoul, staff take Rude Word away. Its player picks Arin, and goes to Busan.");
    let as_staff = Subject::existing(&seoul.namespace, &staff, &owner(1)?);
    let (order, report) = (ForcedRename::to_placeholder("report 4471"), RequestId::new(4471)?);
    seoul.store(|conn| names.force_rename(conn, &as_staff, order, &report))?;
    seoul.rename(&arin, "Arin")?;
    seoul.transfer(&arin, busan, 2, "to busan")?;
    assert_eq!((seoul.roster()?, busan.roster()?), (vec![(2, 12)], vec![(1, 35), (2, 60)]));

    println!("2. The cooldown and the bar have come along.");
    let visitor = Subject::existing(&busan.namespace, arin.actor(), &owner(2)?);
    expect_error("a rename", "cooldown", busan.rename(&visitor, "Nova"));
    let with_ticket = visitor.clone().skipping_cooldown();
    expect_error("the old name, with a ticket", "taken", busan.rename(&with_ticket, "Rude Word"));

    println!("3. Mira cannot follow. Her transfer is called off, so she can rename at home.");
    expect_error("her arrival", "taken", seoul.transfer(&mira, busan, 3, "to busan"));
    seoul.rename(&mira, "mira")?;

    println!(
        "4. Arin goes home. The server crashes after the arrival, and the reconciler takes over."
    );
    seoul.arrive(&busan.depart(&visitor, seoul, 1, "home")?, busan)?;
    std::thread::sleep(GRACE);
    busan.reconcile(&[seoul, busan])?;
    // Even the first request can still be sent again, and changes nothing.
    seoul.transfer(&arin, busan, 2, "to busan")?;
    assert_eq!((seoul.roster()?, busan.roster()?), (vec![(1, 60), (2, 12)], vec![(1, 35)]));

    println!("5. Busan blocks Admin and holds Luna for account 10. Then it merges into Seoul.");
    let (old, fan) = (&mut busan.connect(), Actor::new(10)?);
    let block = Block::new("Admin", "looks like staff");
    let _ = names.block(old, &busan.namespace, &staff, block, &RequestId::new("block")?)?;
    let _ = names.hold(old, &busan.namespace, &fan, "Luna", MONTH, &RequestId::new("hold")?)?;
    busan.merge_into(seoul)?;
    // As after a crash at the very end.
    busan.merge_into(seoul)?;
    expect_error("the old database", "moved", names.lookup(old, &busan.namespace, "MIRA"));
    assert_eq!(characters::table.count().get_result::<i64>(old)?, 0);

    println!("6. The block and the hold are in force in Seoul. Busan's MIRA must pick a new name.");
    expect_error("Admin", "taken", seoul.create(11, 3, "Admin", 1));
    expect_error("Luna, for a rival", "held", seoul.create(11, 3, "Luna", 1));
    seoul.create(10, 3, "Luna", 1)?;
    let loser = names.name_of(&mut seoul.connect(), &seoul.namespace, &owner(1001)?)?;
    assert!(loser.is_some_and(|current| current.needs_name));
    assert_eq!(seoul.roster()?, [(1, 60), (2, 12), (3, 1), (1001, 35)]);
    Ok(())
}
