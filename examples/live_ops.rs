//! One season of a live game: a rename screen, a swap, a sale, a clean-up of inactive names, a day in
//! moderation and a launch of tags. It checks its own results.

#[path = "../tests/support/database.rs"]
mod database;

use std::time::Duration;

use diesel::PgConnection;
use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Match, Tags, WordRules};
use name_registry::staff::{Block, ForcedRename, HoldAction, HoldFilter, Lift};
use name_registry::{
    Actor, Availability, Change, ClaimKind, HoldLength, NamePolicy, Namespace, Owner, Page, Party,
    PgNameRegistry, RequestId, Rules, Subject,
};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Account `n` plays character `n`.
struct Season {
    names: PgNameRegistry,
    world: Namespace,
    staff: Actor,
}

fn character(id: i64) -> Result<Owner> {
    Ok(Owner::new("character", id)?)
}

/// A client would send its own.
fn request() -> Result<RequestId> {
    Ok(RequestId::new(fastrand::u64(..))?)
}

fn main() -> Result {
    let database = database::TestDatabase::migrated();
    let conn = &mut database.connect();
    let characters =
        Rules::default().with_cooldown(30 * DAY).with_rename_hold(HoldLength::Exactly(14 * DAY));
    let tagged = Rules::default()
        .with_policy(NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).build()?);
    let season = Season {
        names: PgNameRegistry::new(characters)?.with_class("account", tagged)?,
        world: Namespace::new("world-1", "character")?,
        staff: Actor::new("gm-3")?,
    };

    for (id, name) in (1..).zip(["Arin", "Sun", "Moon", "별", "Collector", "Sleeper", "T1Faker"]) {
        let newcomer = Subject::creation(&season.world, &Actor::new(id)?, &character(id)?);
        let _ = season.names.claim(conn, &newcomer, name, &request()?)?;
    }
    season.rename_screen(conn)?;
    let swap = season.swap(conn)?;
    season.sale(conn)?;
    season.clean_up(conn)?;
    season.moderation(conn, &swap)?;
    season.tags(conn)?;
    assert_eq!(season.names.audit(conn, &season.world)?.violations, []);
    Ok(())
}

impl Season {
    fn player(&self, id: i64) -> Result<Subject> {
        Ok(Subject::existing(&self.world, &Actor::new(id)?, &character(id)?))
    }

    fn bearer(&self, conn: &mut PgConnection, name: &str) -> Result<Option<Owner>> {
        Ok(self.names.lookup(conn, &self.world, name)?.map(|found| found.owner))
    }

    fn rename_screen(&self, conn: &mut PgConnection) -> Result {
        let (names, me) = (&self.names, self.player(1)?);
        let _ = names.claim(conn, &me, "Mira", &request()?)?;
        let status = names.status(conn, &self.world, &character(1)?)?;
        assert_eq!(status.claims[0].name, "Arin");
        let Availability::Unavailable(refusal) = names.check_for(conn, &me, "Arin")? else {
            panic!("there is a cooldown")
        };
        println!("Arin became Mira and regrets it, but {refusal}.");

        let _ = names.claim(conn, &me.skipping_cooldown(), "Arin", &request()?)?;
        assert_eq!(self.bearer(conn, "Arin")?, Some(character(1)?));
        println!("A premium ticket brings the name back.");
        Ok(())
    }

    fn swap(&self, conn: &mut PgConnection) -> Result<Change> {
        let claims = [(&self.player(2)?, "Moon"), (&self.player(3)?, "Sun")];
        let mut changes = self.names.claim_all(conn, &claims, &request()?)?.into_inner();
        assert_eq!(self.bearer(conn, "Sun")?, Some(character(3)?));
        println!("Sun and Moon swap names.");
        Ok(changes.remove(0))
    }

    fn sale(&self, conn: &mut PgConnection) -> Result {
        let (names, seller, buyer) = (&self.names, character(4)?, character(5)?);
        let sale =
            Sale::new("별", &buyer, 7 * DAY, IfLapsed::HeldFor(Party::Owner(&seller), 30 * DAY));
        let _ = names.sell(conn, &self.player(4)?, sale.with_new_name("부자"), &request()?)?;
        assert!(!names.check(conn, &self.world, "별")?.is_available());

        let _ = names.claim(conn, &self.player(5)?, "별", &request()?)?;
        assert_eq!(self.bearer(conn, "별")?, Some(buyer));
        println!("별 is sold, and is closed to everyone else until its buyer takes it.");
        Ok(())
    }

    fn clean_up(&self, conn: &mut PgConnection) -> Result {
        let names = &self.names;
        let inactive = names.names_of(conn, &self.world, &[character(6)?])?;
        let batch: Vec<_> =
            inactive.into_iter().flatten().map(|it| (it.owner, it.version)).collect();
        names.reclaim(
            conn,
            &self.world,
            &self.staff,
            &batch,
            HoldLength::Between(30 * DAY, 37 * DAY),
            "inactive",
        )?;
        assert_eq!(self.bearer(conn, "Sleeper")?, None);

        let lost =
            names.status(conn, &self.world, &character(6)?)?.lost_name.ok_or("no name was lost")?;
        let _ = names.claim(conn, &self.player(6)?, &lost, &request()?)?;
        println!("{lost} loses its name for being away, comes back in time and takes it again.");
        Ok(())
    }

    fn moderation(&self, conn: &mut PgConnection, swap: &Change) -> Result {
        let (names, world, staff) = (&self.names, &self.world, &self.staff);
        let _ = names.block(conn, world, staff, Block::new("Faker", "a streamer"), &request()?)?;
        let words = WordRules::builder().reserve(Match::Token, ["faker"]).build()?;
        for flagged in names.screen(conn, world, &words, Page::first(1000))?.flagged {
            let subject = Subject::existing(world, staff, &flagged.current.owner)
                .expecting(flagged.current.version);
            let _ = names.force_rename(
                conn,
                &subject,
                ForcedRename::to_placeholder("impersonation"),
                &request()?,
            )?;
            println!(
                "Screening finds {:?} in {}, which staff take away.",
                flagged.word, flagged.current.name
            );
        }
        assert_eq!(self.bearer(conn, "T1Faker")?, None);

        let blocks = HoldFilter::default().of_kind(ClaimKind::Blocked);
        assert_eq!(names.holds(conn, world, blocks, Page::first(50))?.len(), 1);
        let _ =
            names.unblock(conn, world, staff, Lift::new("Faker", "he has joined"), &request()?)?;
        let record = names.hold_history(conn, world, blocks, Page::first(50))?;
        assert_eq!(
            record.iter().map(|it| it.action).collect::<Vec<_>>(),
            [HoldAction::Lifted, HoldAction::Placed]
        );

        let then =
            names.bearers_at(conn, world, "Sun", swap.changed_at - Duration::from_micros(1))?;
        assert_eq!(then[0].now.owner, character(2)?);
        println!("A report about Sun from before the swap leads to {}.", then[0].now.owner);
        Ok(())
    }

    fn tags(&self, conn: &mut PgConnection) -> Result {
        let everyone = Namespace::new("global", "account")?;
        for (id, typed) in (1..).zip(["Arin#0001", "Arin", "Arin"]) {
            let owner = Owner::new("account", id)?;
            let newcomer = Subject::creation(&everyone, &Actor::new(id)?, &owner);
            let change = self.names.claim(conn, &newcomer, typed, &request()?)?.into_inner();
            let name = change.new_name.ok_or("no name was given")?;
            assert_eq!(
                self.names.lookup(conn, &everyone, &name)?.map(|found| found.owner),
                Some(owner)
            );
            println!("Account {id} asks for {typed} and is {name}.");
        }
        Ok(())
    }
}
