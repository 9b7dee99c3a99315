//! Every recipe of the manual does what its text says, on whatever state a history has left. Each module is a block of the
//! manual, word for word, and then its check.

use crate::game::{self, Actor, CurrentName, Game, NamePolicy, Namespace, Page, PgConnection, PgNameRegistry, Result, Subject};
use crate::game::{Connection as _, SimpleConnection as _, name::NamePolicyBuilder};

struct Scene<'a> {
    names: &'a PgNameRegistry,
    world: &'a Namespace,
    account: Actor,
    /// Two on whose names nothing else bears.
    owners: [CurrentName; 2],
}

impl Scene<'_> {
    fn subject(&self, owner: &CurrentName, actor: &Actor) -> Subject {
        Subject::existing(self.world, actor, &owner.owner)
    }

    fn name_of(&self, conn: &mut PgConnection, owner: &CurrentName) -> String {
        self.names.name_of(conn, self.world, &owner.owner).unwrap().unwrap().name
    }

    fn world_of_its_own(&self) -> Namespace {
        Namespace::new(format!("beside {}", self.world.scope()), "character").unwrap()
    }

    fn policy_without_tags(&self) -> NamePolicy {
        let builder = if self.world.class() == "strict" { super::super::worlds::strict_policy() } else { NamePolicyBuilder::default() };
        builder.build().unwrap()
    }
}

pub fn assert_all_work(game: &Game, worlds: &[Namespace; 2], random: &mut fastrand::Rng) {
    let (names, world, conn) = (&game.names, &worlds[random.usize(..2)], &mut game.connect());
    for (id, name) in [(-1, "Spare"), (-2, "Extra")] {
        game.create_in(world, id, name);
    }
    let mut owners = names.search(conn, world, "", Page::first(999)).unwrap();
    owners.retain(|now| {
        let is_busy = |claim: &game::Claim| matches!(claim.kind, game::ClaimKind::Reserved | game::ClaimKind::Prepared);
        let is_alone = names.explain(conn, world, &now.name).unwrap().obstacles.iter().map(|it| it.claim.kind).eq([game::ClaimKind::Current]);
        is_alone && !now.needs_name && !names.status(conn, world, &now.owner).unwrap().claims.iter().any(is_busy)
    });
    random.shuffle(&mut owners);
    let scene = Scene { names, world, account: game::account(50), owners: [owners.remove(0), owners.remove(0)] };

    conn.begin_test_transaction().unwrap();
    for (recipe, check) in RECIPES {
        conn.batch_execute("SAVEPOINT recipe").unwrap();
        check(&scene, conn).unwrap_or_else(|error| panic!("the recipe for {recipe} fails: {error}"));
        conn.batch_execute("ROLLBACK TO recipe").unwrap();
    }
}

type Check = fn(&Scene<'_>, &mut PgConnection) -> Result<()>;

const RECIPES: [(&str, Check); 13] = [
    ("rules", rules::check),
    ("selling a rename", selling_a_rename::check),
    ("creating", creating::check),
    ("limiting", limiting::check),
    ("moderating", moderating::check),
    ("following", following::check),
    ("the rename screen", the_rename_screen::check),
    ("swapping", swapping::check),
    ("selling", selling::check),
    ("freeing", freeing::check),
    ("granting", granting::check),
    ("approving", approving::check),
    ("screening", screening::check),
];

#[test]
fn each_recipe_of_the_manual_is_here_word_for_word() {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let manual = [
        include_str!("../../../../docs/setting-rules.md"),
        include_str!("../../../../docs/creating.md"),
        include_str!("../../../../docs/renames.md"),
        include_str!("../../../../docs/rate-limits.md"),
        include_str!("../../../../docs/holds.md"),
        include_str!("../../../../docs/moderation.md"),
        include_str!("../../../../docs/approvals.md"),
        include_str!("../../../../docs/swaps-and-sales.md"),
        include_str!("../../../../docs/inactive-names.md"),
        include_str!("../../../../docs/following-changes.md"),
    ]
    .concat();
    let blocks = manual.split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    let recipes: Vec<_> = blocks.filter(|block| block.contains("\nfn ")).collect();
    assert_eq!(recipes.len(), RECIPES.len());
    for recipe in recipes {
        assert!(bare(include_str!("recipes.rs")).contains(&bare(recipe)), "{recipe}");
    }
}

mod rules {
    use crate::game::{Subject, PgConnection, character, code, request};
    use std::time::Duration;
    use name_registry::{HoldLength, NamePolicy, PgNameRegistry, Result, Rules};

    fn registry() -> Result<PgNameRegistry> {
        const DAY: Duration = Duration::from_secs(24 * 60 * 60);
        let characters = Rules::default()
            .with_policy(NamePolicy::korean())
            .with_cooldown(30 * DAY)
            .with_rename_hold(HoldLength::Exactly(14 * DAY))
            .with_release_hold(HoldLength::Between(30 * DAY, 37 * DAY));
        PgNameRegistry::default().with_class("character", characters)
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let names = registry()?;
        let (world, me) = (&scene.world_of_its_own(), &scene.account);
        let arin = Subject::existing(world, me, &character(1));
        let _ = names.claim(conn, &Subject::creation(world, me, &character(1)), "Arin", &request())?;
        let _ = names.claim(conn, &arin, "Mira", &request())?;
        assert_eq!([code(names.claim(conn, &arin, "Nova", &request())), code(names.claim(conn, &arin, "No va", &request()))], ["cooldown", "space_not_allowed"]);
        assert!(!names.check(conn, world, "Arin")?.is_available());
        Ok(())
    }
}

mod selling_a_rename {
    use crate::game::{account, character, request};
    use diesel::prelude::*;
    use name_registry::{Actor, Namespace, Outcome, Owner, PgNameRegistry, RequestId, Result, Subject};

    fn rename(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace, request_id: &RequestId) -> Result<()> {
        let subject = Subject::existing(world, &Actor::new(7)?, &Owner::new("character", 1001)?);
        let token = names.reserve(conn, &subject, "검은기사")?.token;

        conn.transaction(|conn| {
            // Lock your character's row here, and check that it is this account's.
            if let Outcome::Applied(change) = names.commit(conn, &subject, &token, request_id)? {
                println!("Spend the ticket and store {} here.", change.name());
            }
            Ok(())
        })
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, world) = (scene.names, &scene.world_of_its_own());
        let _ = names.claim(conn, &Subject::creation(world, &account(7), &character(1001)), "Arin", &request())?;
        rename(names, conn, world, &request())?;
        assert!(names.name_of(conn, world, &character(1001))?.unwrap().name.starts_with("검은기사"));
        Ok(())
    }
}

mod creating {
    use crate::game::{character, request};
    use diesel::prelude::*;
    use name_registry::{Actor, Error, Namespace, Owner, PgNameRegistry, RequestId, Result, Subject, Token};

    fn create(
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        (world, account): (&Namespace, &Actor),
        (token, request_id): (&Token, &RequestId),
        insert_character: impl Fn(&mut PgConnection) -> QueryResult<i64>,
    ) -> Result<Owner> {
        let created = conn.transaction(|conn| {
            let owner = Owner::new("character", insert_character(conn)?)?;
            let subject = Subject::creation(world, account, &owner);
            names.commit(conn, &subject, token, request_id)
        });
        match created {
            Err(Error::AlreadyCreated(first)) => Ok(first.owner),
            other => Ok(other?.into_inner().owner),
        }
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, world, me) = (scene.names, scene.world, &scene.account);
        let (token, id) = (names.reserve(conn, &Subject::creation_of_kind(world, me, "character")?, "Fresh")?.token, request());
        for new_id in [-7, -8] {
            assert_eq!(create(names, conn, (world, me), (&token, &id), |_| Ok(new_id))?, character(-7));
        }
        Ok(())
    }
}

mod limiting {
    use std::time::Duration;
    use diesel::PgConnection;
    use name_registry::{Actor, Namespace, PgNameRegistry, RateLimit, Result};

    fn count_attempt(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace, account: &Actor) -> Result<()> {
        names.throttle(conn, world, account, &RateLimit::new("naming", 20, Duration::from_secs(600))?)
    }

    #[allow(clippy::unnecessary_wraps, reason = "every check has this type")]
    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let mut attempts = std::iter::repeat_with(|| count_attempt(scene.names, conn, scene.world, &scene.account));
        assert_eq!(attempts.position(|attempt| attempt.is_err()), Some(20));
        Ok(())
    }
}

mod moderating {
    use crate::game::{game_master, request};
    use diesel::prelude::*;
    use name_registry::staff::ForcedRename;
    use name_registry::{Error, PgNameRegistry, Refusal, RequestId, Result, Subject};

    /// The subject's actor is the game master.
    fn take_away(names: &PgNameRegistry, conn: &mut PgConnection, subject: &Subject, id: &RequestId) -> Result<()> {
        let order = ForcedRename::to_placeholder("report 4471").blocking_old_name();
        names.force_rename(conn, subject, order, id).map(drop)
    }

    fn give_back(names: &PgNameRegistry, conn: &mut PgConnection, subject: &Subject, name: &str, id: &RequestId) -> Result<()> {
        conn.transaction(|conn| {
            match names.unblock(conn, subject.namespace(), subject.actor(), name, &RequestId::new(format!("{id}-unblock"))?) {
                Ok(_) | Err(Error::Refused(Refusal::NotHeld)) => {}
                Err(error) => return Err(error),
            }
            let order = ForcedRename::to(name, "appeal upheld").without_sanction();
            names.force_rename(conn, subject, order, id).map(drop)
        })
    }

    fn refund(names: &PgNameRegistry, conn: &mut PgConnection, subject: &Subject, old_name: &str, id: &RequestId) -> Result<()> {
        let order = ForcedRename::to(old_name, "refund 12").without_sanction().clearing_cooldown();
        names.force_rename(conn, subject, order, id).map(drop)
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, _]) = (scene.names, &scene.owners);
        let (staff, player) = (&scene.subject(one, &game_master()), &scene.subject(one, &scene.account));
        take_away(names, conn, staff, &request())?;
        assert!(!names.check(conn, scene.world, &one.name)?.is_available());
        let chosen = names.claim(conn, player, "Fresh", &request())?.into_inner();
        give_back(names, conn, staff, &one.name, &request())?;
        assert_eq!(scene.name_of(conn, one), one.name);
        let obstacles = names.explain(conn, scene.world, &one.name)?.obstacles;
        assert_eq!(obstacles.iter().map(|it| it.claim.kind).collect::<Vec<_>>(), [name_registry::ClaimKind::Current]);

        let _ = names.force_rename(conn, staff, ForcedRename::to("Milder", "why"), &request())?;
        give_back(names, conn, staff, &one.name, &request())?;
        for _ in 0..2 {
            let _ = names.claim(conn, &player.clone().skipping_cooldown(), chosen.name(), &request())?;
            names.lift_owners_hold(conn, player, &one.name, &request()).ok();
            refund(names, conn, staff, &one.name, &request())?;
            assert_eq!((scene.name_of(conn, one), names.status(conn, scene.world, &one.owner)?.cooldown_until), (one.name.clone(), None));
        }
        Ok(())
    }
}

mod following {
    use crate::game::{Subject, character, number, request};
    use diesel::PgConnection;
    use name_registry::outbox::{Consumer, ConsumerId, Start};
    use name_registry::{Error, Namespace, PgNameRegistry, Result, effect};

    fn send_mail(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace) -> Result<()> {
        let mailer = Consumer::new(world, &ConsumerId::new("mailer")?);
        names.subscribe(conn, &mailer, Start::Now)?; // Only the first time does anything.

        while let Some(batch) = names.poll(conn, &mailer)? {
            for event in batch.events() {
                effect::once(conn, "mail", event, |conn| {
                    // Insert the mail for `event.change.owner` here.
                    Ok::<_, Error>(())
                })?;
            }
            names.acknowledge(conn, &batch)?;
        }
        Ok(())
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, world) = (scene.names, &scene.world_of_its_own());
        let _ = names.claim(conn, &Subject::creation(world, &scene.account, &character(1)), "Arin", &request())?;
        send_mail(names, conn, world)?;
        let _ = names.claim(conn, &Subject::creation(world, &scene.account, &character(2)), "Mira", &request())?;
        for _ in 0..2 {
            send_mail(names, conn, world)?;
            assert_eq!(number(conn, &format!("SELECT count(*) FROM name_registry.effects WHERE namespace = '{world}'")), 1);
        }
        Ok(())
    }
}

mod the_rename_screen {
    use crate::game::request;
    use diesel::PgConnection;
    use name_registry::{Actor, Availability, Namespace, Owner, PgNameRegistry, Result, Subject};

    fn open(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace, me: &Owner, account: &Actor) -> Result<()> {
        let status = names.status(conn, world, me)?;
        println!("You are {:?}, and can change that from {:?}.", status.current, status.cooldown_until);
        for kept in status.claims.iter().chain(&names.status(conn, world, account)?.claims) {
            println!("{} is kept for you until {:?}.", kept.name, kept.ends_at);
        }
        Ok(())
    }

    fn hint(names: &PgNameRegistry, conn: &mut PgConnection, subject: Subject, is_premium: bool, typed: &str) -> Result<&'static str> {
        let subject = if is_premium { subject.skipping_cooldown() } else { subject };
        Ok(match names.check_for(conn, &subject, typed)? {
            Availability::Available(_) => "available",
            Availability::Unavailable(refusal) => refusal.code(),
        })
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, _]) = (scene.names, &scene.owners);
        let player = scene.subject(one, &scene.account);
        let _ = names.claim(conn, &player.clone().skipping_cooldown(), "Fresh", &request())?;
        let _ = names.claim(conn, &player.clone().skipping_cooldown(), "Fresher", &request())?;
        open(names, conn, scene.world, &one.owner, &scene.account)?;
        assert_eq!([hint(names, conn, player.clone(), false, "Fresh")?, hint(names, conn, player, true, "Fresh")?], ["cooldown", "available"]);
        Ok(())
    }
}

mod swapping {
    use crate::game::request;
    use diesel::PgConnection;
    use name_registry::{PgNameRegistry, RequestId, Result, Subject};

    fn swap(names: &PgNameRegistry, conn: &mut PgConnection, sun: &Subject, moon: &Subject, id: &RequestId) -> Result<bool> {
        Ok(names.claim_all(conn, &[(sun, "Moon"), (moon, "Sun")], id)?.is_applied())
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, two]) = (scene.names, &scene.owners);
        let [sun, moon] = [one, two].map(|owner| scene.subject(owner, &scene.account).skipping_cooldown());
        // They have their names from before any tags.
        let untagged = PgNameRegistry::new(name_registry::Rules::default().with_policy(scene.policy_without_tags()))?;
        let _ = untagged.claim_all(conn, &[(&sun, "Sun"), (&moon, "Moon")], &request())?;
        assert!(swap(names, conn, &sun, &moon, &request())?);
        assert_eq!([scene.name_of(conn, one), scene.name_of(conn, two)], ["Moon", "Sun"]);
        Ok(())
    }
}

mod selling {
    use crate::game::{account, code, request};
    use std::time::Duration;
    use diesel::prelude::*;
    use name_registry::market::{IfLapsed, Sale};
    use name_registry::{Actor, Owner, Party, PgNameRegistry, RequestId, Result, Subject};

    fn close_auction(
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        (subject, seller): (&Subject, &Owner),
        (name, buyer): (&str, &Actor),
        auction_id: &RequestId,
    ) -> Result<()> {
        const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
        let sale = Sale::new(name, buyer, WEEK, IfLapsed::HeldFor(Party::Owner(seller), WEEK));
        conn.transaction(|conn| {
            if names.sell(conn, subject, sale, auction_id)?.is_applied() {
                // Move the gold here.
            }
            Ok(())
        })
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, two], buyer) = (scene.names, &scene.owners, &account(51));
        let seller = &scene.subject(one, &scene.account).skipping_cooldown();
        let (name, id) = (names.claim(conn, seller, "Fresh", &request())?.into_inner().new_name.unwrap(), request());
        for _ in 0..2 {
            close_auction(names, conn, (seller, &one.owner), (&name, buyer), &id)?;
        }
        assert_eq!(code(names.claim(conn, seller, &name, &request())), "held");
        let _ = names.claim(conn, &scene.subject(two, buyer).skipping_cooldown(), "Fresh", &request())?;
        assert_eq!(scene.name_of(conn, two), name);
        Ok(())
    }
}

mod freeing {
    use crate::game::request;
    use std::time::Duration;
    use diesel::prelude::*;
    use name_registry::{Actor, HoldLength, Namespace, Outcome, Owner, PgNameRegistry, Result};

    fn free_batch(
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        world: &Namespace,
        // SELECT id FROM characters WHERE last_login < … AND id > … ORDER BY id LIMIT 100 FOR UPDATE SKIP LOCKED
        lock_inactive: impl FnOnce(&mut PgConnection) -> Result<Vec<Owner>>,
    ) -> Result<()> {
        const DAY: Duration = Duration::from_secs(24 * 60 * 60);
        conn.transaction(|conn| {
            let owners = lock_inactive(conn)?;
            let current = names.names_of(conn, world, &owners)?.into_iter().flatten();
            let batch: Vec<_> = current.map(|it| (it.owner, it.version)).collect();

            let window = HoldLength::Between(30 * DAY, 37 * DAY);
            for answer in names.reclaim(conn, world, &Actor::new("clean-up")?, &batch, window, "inactive")? {
                if let Ok(Outcome::Applied(change)) = answer {
                    // Store `change.new_name`, and write to the player.
                }
            }
            Ok(())
        })
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, two]) = (scene.names, &scene.owners);
        for _ in 0..2 {
            free_batch(names, conn, scene.world, |_| Ok(vec![one.owner.clone(), two.owner.clone()]))?;
        }
        for owner in [one, two] {
            assert_eq!(names.status(conn, scene.world, &owner.owner)?.lost_name.as_ref(), Some(&owner.name));
            assert!(!names.check(conn, scene.world, &owner.name)?.is_available());
            let _ = names.claim(conn, &scene.subject(owner, &scene.account), &owner.name, &request())?;
        }
        Ok(())
    }
}

mod granting {
    use crate::game::{character, game_master, request};
    use std::time::Duration;
    use diesel::PgConnection;
    use name_registry::{Actor, Namespace, PgNameRegistry, RequestId, Result, Subject};

    fn grant(
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        (world, staff): (&Namespace, &Actor),
        (name, streamer): (&str, &Actor),
        id: &RequestId,
    ) -> Result<()> {
        let subject = Subject::creation_of_kind(world, staff, "character")?.with_account(streamer).as_staff("partner 12");
        names.hold_for(conn, &subject, name, Duration::from_secs(30 * 24 * 60 * 60), id).map(drop)
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, me) = (scene.names, &scene.account);
        for (id, name) in [(-7, "GM Fresh"), (-8, "★")] {
            let subject = &Subject::creation(scene.world, me, &character(id));
            assert!(names.claim(conn, subject, name, &request()).is_err());
            grant(names, conn, (scene.world, &game_master()), (name, me), &request())?;
            assert!(names.claim(conn, subject, name, &request())?.into_inner().name().starts_with(name));
        }
        Ok(())
    }
}

mod approving {
    use crate::game::{code, game_master, request};
    use std::time::Duration;
    use diesel::PgConnection;
    use name_registry::staff::{HoldFilter, Lift};
    use name_registry::{Actor, Claim, ClaimKind, Namespace, Page, PgNameRegistry, RequestId, Result, Subject};

    fn propose(names: &PgNameRegistry, conn: &mut PgConnection, player: &Subject, name: &str, id: &RequestId) -> Result<()> {
        names.hold_for(conn, player, name, Duration::from_secs(7 * 24 * 60 * 60), id).map(drop)
    }

    fn waiting(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace) -> Result<Vec<Claim>> {
        names.holds(conn, world, HoldFilter::default().of_kind(ClaimKind::Proposed), Page::first(100))
    }

    fn review(names: &PgNameRegistry, conn: &mut PgConnection, moderator: &Actor, (proposal, is_fine): (&Claim, bool), id: &RequestId) -> Result<()> {
        let Some(owner) = &proposal.owner else { return Ok(()) };
        let subject = Subject::existing(&proposal.namespace, moderator, owner).as_staff("reviewed");
        if is_fine {
            names.approve(conn, &subject, &proposal.name, id).map(drop)
        } else {
            names.lift_owners_hold(conn, &subject, Lift::new(&proposal.name, "rejected").of_kind(ClaimKind::Proposed), id).map(drop)
        }
    }

    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> Result<()> {
        let (names, [one, _]) = (scene.names, &scene.owners);
        for is_fine in [false, true] {
            propose(names, conn, &scene.subject(one, &scene.account).skipping_cooldown(), "Fresh", &request())?;
            let proposal = waiting(names, conn, scene.world)?.into_iter().find(|claim| claim.name.starts_with("Fresh")).unwrap();
            review(names, conn, &game_master(), (&proposal, is_fine), &request())?;
            assert_eq!(scene.name_of(conn, one) == proposal.name, is_fine);
            assert_eq!(code(review(names, conn, &game_master(), (&proposal, true), &request())), "not_held");
        }
        Ok(())
    }
}

mod screening {
    use diesel::PgConnection;
    use name_registry::name::{Match, WordRules};
    use name_registry::{Namespace, Page, PgNameRegistry};

    fn list_imitators(names: &PgNameRegistry, conn: &mut PgConnection, world: &Namespace) -> Result<(), Box<dyn std::error::Error>> {
        let words = WordRules::builder().reserve(Match::Substring, ["faker"]).build()?;
        let mut page = names.screen(conn, world, &words, Page::first(1000))?;
        loop {
            page.flagged.iter().for_each(|it| println!("{:?} has {:?}", it.current.name, it.word));
            let Some(last) = page.next else { return Ok(()) };
            page = names.screen(conn, world, &words, Page::after(&last, 1000))?;
        }
    }

    #[allow(clippy::unnecessary_wraps, reason = "every check has this type")]
    pub(super) fn check(scene: &super::Scene<'_>, conn: &mut PgConnection) -> super::Result<()> {
        list_imitators(scene.names, conn, scene.world).unwrap();
        Ok(())
    }
}
