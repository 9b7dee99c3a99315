//! Two worlds that each have a database live and merge just as two worlds in one database do.

use std::time::SystemTime;

use chrono::{DateTime, Utc};
use name_registry::import::{Import, ImportError};
use name_registry::market::{IfLapsed, Sale};
use name_registry::staff::{Block, ForcedRename, HoldFilter};

use crate::game::*;

const STEPS: usize = 160;
const OWNERS: i64 = 12;
const NAMES: [&str; 16] = [
    "BOB", "bob", "B0B", "JOIN", "Joln", "Arin", "Ar1n", "Mira", "별", "달", "Nova", "Luna",
    "Vega", "Rigel", "Deneb", "Sol",
];

/// The databases of worlds 1 and 2, which may be one.
#[derive(Clone, Copy)]
struct Layout<'a>([&'a Game; 2]);

impl Layout<'_> {
    fn is_shared(self) -> bool {
        std::ptr::eq(self.0[0], self.0[1])
    }

    /// Does what the seed says, and returns what that was with its answer.
    fn step(self, seed: u64) -> (&'static str, Result<(), &'static str>) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (side, id, other) = (random.usize(..2), random.i64(1..=OWNERS), random.i64(1..=OWNERS));
        let [here, there] = [side, 1 - side].map(|side| world(1 + i64::try_from(side).unwrap()));
        let (game, name) = (self.0[side], random.choice(NAMES).unwrap());
        let player = Subject::existing(&here, &account(id), &character(id));
        let staff = Subject::existing(&here, &game_master(), &character(id));
        let fallback =
            random.choice([IfTaken::Refuse, IfTaken::Placeholder, IfTaken::Rename(name)]).unwrap();
        let names = &game.names;

        let (what, result) = match random.u8(..24) {
            0..6 => (
                "create",
                game.claim(&Subject::creation(&here, &account(id), &character(id)), name).map(drop),
            ),
            6..9 => ("rename", game.claim(&player, name).map(drop)),
            9 => ("release", names.release(&mut *game.conn(), &player, &request()).map(drop)),
            10 => (
                "restore",
                names.restore(&mut *game.conn(), &player, fallback, &request()).map(drop),
            ),
            11 => (
                "hold",
                names
                    .hold(&mut *game.conn(), &here, &account(other), name, 5 * HOUR, &request())
                    .map(drop),
            ),
            12 => ("propose", game.hold_for(&player, name, 5 * HOUR).map(drop)),
            13 => {
                let block = Block::new(name, "why").lasting(5 * HOUR);
                (
                    "block",
                    names
                        .block(&mut *game.conn(), &here, &game_master(), block, &request())
                        .map(drop),
                )
            }
            14 | 15 => {
                let order = ForcedRename::to_placeholder("why");
                let order = if random.bool() { order } else { order.without_sanction() };
                (
                    "force",
                    names.force_rename(&mut *game.conn(), &staff, order, &request()).map(drop),
                )
            }
            16 | 17 => {
                let own = names.name_of(&mut *game.conn(), &here, &character(id)).unwrap();
                let own = own.filter(|own| !own.needs_name).map_or(name.to_owned(), |own| own.name);
                let (buyer, seller) = (account(other), character(id));
                let sale = Sale::new(
                    &own,
                    &buyer,
                    3 * HOUR,
                    IfLapsed::HeldFor((&seller).into(), 3 * HOUR),
                );
                ("sell", game.sell(&player, sale).map(drop))
            }
            18 => {
                self.0.iter().skip(self.is_shared().into()).for_each(|game| game.pass_time(HOUR));
                ("wait", Ok(()))
            }
            _ => {
                let new_id = character(if random.bool() { id } else { other });
                let to = Transfer::to(&there).with_owner(&new_id).if_taken(fallback);
                let arrival = if self.is_shared() {
                    game.transfer(&player, to)
                } else {
                    game.send(self.0[1 - side], &player, to)
                };
                ("transfer", arrival.map(drop))
            }
        };
        (what, result.map_err(|error| error.code()))
    }

    /// Merges world 1 into world 2, and describes all that a host can then see there.
    fn merge(self) -> Result<Vec<String>> {
        let (game, target) = (self.0[1], &world(2));
        if !self.is_shared() {
            self.0[0].move_to(game, &world(1))?;
        }
        let (names, conn) = (&game.names, &mut game.connect());
        let merge = Import::new(names, target, "merge")?.merging(&world(1), adding(100))?;
        merge.plan_merge(conn)?;
        merge.apply(conn, |_| {})?;

        let mut seen = Vec::new();
        for entry in merge.report(conn, Page::first(999))? {
            let (name, hold) = (unless_drawn(&entry.name), entry.hold.as_ref().map(describe));
            seen.push(format!(
                "report {:?} {name} {:?} {:?} {:?} {hold:?}",
                entry.owner, entry.origin, entry.findings, entry.fate
            ));
        }
        for hold in names.holds(conn, target, HoldFilter::default(), Page::first(999))? {
            seen.push(describe(&hold));
        }
        for id in (1..=OWNERS).chain(101..=100 + OWNERS) {
            let status = names.status(conn, target, &character(id))?;
            let now = names.name_of(conn, target, &character(id))?;
            let now = now.as_ref().map(|now| (unless_drawn(&now.name), now.version));
            let player =
                Subject::existing(target, &account(id % 100), &character(id)).skipping_cooldown();
            let open =
                NAMES.map(|name| names.check_for(conn, &player, name).unwrap().is_available());
            let past = names
                .export_owner(conn, target, &character(id))
                .map(|export| export.changes.len())
                .ok();
            seen.push(format!(
                "owner {id} {now:?} {:?} {:?} {open:?} {past:?}",
                status.lost_name,
                status.cooldown_until.map(hours_to)
            ));
        }
        seen.sort();
        Ok(seen)
    }
}

fn adding(offset: i64) -> impl Fn(&Owner) -> Result<Owner, InvalidInput> + Send + Sync + 'static {
    move |owner| Ok(character(owner.id().parse::<i64>().unwrap() + offset))
}

fn unless_drawn(name: &str) -> &str {
    if NAMES.contains(&name) { name } else { "a placeholder" }
}

fn hours_to(time: DateTime<Utc>) -> i64 {
    ((time - DateTime::<Utc>::from(SystemTime::now())).num_minutes() + 30) / 60
}

fn describe(claim: &Claim) -> String {
    let Claim { kind, name, actor, owner, ends_at, .. } = claim;
    format!("{kind:?} {} {actor:?} {owner:?} {:?}", unless_drawn(name), ends_at.map(hours_to))
}

/// `MERGE_SEEDS=200` plays more seeds.
#[test]
fn a_merge_across_two_databases_gives_the_same_names_rights_and_report_as_in_one() -> Result<()> {
    let hold = HoldLength::Exactly(6 * HOUR);
    let rules =
        Rules::default().with_cooldown(2 * HOUR).with_rename_hold(hold).with_release_hold(hold);
    let mut reached = String::new();
    for seed in 1..=std::env::var("MERGE_SEEDS").map_or(5, |seeds| seeds.parse().unwrap()) {
        let [both, first, second] = &[(); 3].map(|()| Game::with(rules.clone()));
        let (one, two, mut random) =
            (Layout([both, both]), Layout([first, second]), fastrand::Rng::with_seed(seed));
        for step in 1..=STEPS {
            let choice = random.u64(..);
            let (what, answer) = one.step(choice);
            assert_eq!(two.step(choice), (what, answer), "at step {step} of seed {seed}");
            reached.extend(answer.is_ok().then_some(what));
        }

        let (in_one, in_two) = (one.merge()?, two.merge()?);
        let differing: Vec<_> =
            in_one.iter().zip(&in_two).filter(|(one, two)| one != two).collect();
        assert!(in_one == in_two, "at seed {seed}: {differing:#?}");
        reached.extend(in_two);
    }
    for part in [
        "transfer", "restore", "Replace", "Former", "Vacated", "Promised", "Proposed", "Sold",
        "Blocked", "Barred",
    ] {
        assert!(reached.contains(part), "no history has reached {part}");
    }
    Ok(())
}

#[test]
fn a_merge_is_applied_only_with_the_mapping_that_it_was_planned_with() -> Result<()> {
    let game = Game::new();
    let (conn, target) = (&mut game.connect(), &world(2));
    for (id, name) in [(1, "Arin"), (2, "Mira")] {
        game.create(id, name);
    }
    game.create_in(target, 9, "Nova");
    let job =
        |offset| Import::new(&game.names, target, "merge")?.merging(&game.world, adding(offset));
    job(1000)?.plan_merge(conn)?;
    game.create(3, "Luna");

    let before = game.dump();
    assert!(matches!(
        job(0)?.apply(conn, |_| {}),
        Err(Error::Import(ImportError::OtherMapping { .. }))
    ));
    assert_eq!(game.dump(), before);
    game.rename(1, "Vega")?;

    job(1000)?.apply(conn, |_| {})?;
    assert_eq!(
        ["Vega", "Mira", "Luna"].map(|name| game.holder_in(target, name)),
        [1001, 1002, 1003].map(Some)
    );
    Ok(())
}
