//! Seeded random sequences of every write, on PostgreSQL and on a model of the rules at once. The
//! model can share a mistake with the registry, so `checks` looks at the same histories without it.
//!
//! `MODEL_SEEDS=1000` plays more seeds, and `MODEL_SEEDS=17..17` plays one.

mod checks;
mod compare;
mod databases;
mod jobs;
mod judge;
mod lives;
mod market;
mod requests;
mod rules;
mod state;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use name_registry::name::{Match, NamePolicyBuilder, Tags, WordRules};
use name_registry::regions::{Choice, Prepared, Verdict, World};
use name_registry::staff::Block;

use self::checks::losses::Standings;
use self::lives::RELEASE_HOLD_QUOTA;
use self::requests::Given;
use self::rules::{COOLDOWN, HOLD, RESERVATION};
use self::state::{Answer, FOR_GOOD, Model, Who};
use self::worlds::{REKEYED, namespace, parse, strict_policy};
use crate::game::*;

const SEEDS: u64 = 12;
const STEPS: usize = 400;
const OWNERS: i64 = 6;

/// Same names, twins, a disguise, a name that is the same as one and a twin of another, and two
/// that the policy refuses. The last two are the same under the stricter key options.
const NAMES: [&str; 15] = [
    "BOB",
    "bob",
    "B0B",
    "JOIN",
    "join",
    "Joln",
    "Arin",
    "Ar1n",
    "Mira",
    "별",
    "달",
    "★별★",
    "GM Kim",
    "해 별",
    "해별",
];

/// For every third seed, whose classes have tags. An import brings those without a tag in as they are.
#[rustfmt::skip]
const TAGGED_NAMES: [&str; 17] = [
    "BOB#2", "bob#3", "B0B#2", "BOB", "JOIN#2", "Joln#2", "Arin#2", "Ar1n#2", "Arin#3", "Arin", "Ar1n", "Mira", "★별★#2",
    "GM Kim#2", "GM Kim", "해 별#2", "해별#2",
];

/// Where each merged world went, and the ids that its owners have there.
type Merges = BTreeMap<i64, (i64, BTreeMap<i64, i64>)>;

/// A write that can be sent again with the same request id, also to where its owner is now.
type Request = Box<dyn Fn(&PgNameRegistry, &mut PgConnection, &Merges) -> Result<Outcome<Given>>>;

fn follow(mut who: Who, merges: &Merges) -> Who {
    while let Some((world, ids)) = merges.get(&who.world) {
        who = Who { world: *world, owner: ids.get(&who.owner).copied().unwrap_or(-1), ..who };
    }
    who
}

struct Run {
    seed: u64,
    /// What was done, for when the seed fails.
    log: Vec<String>,
    game: Game,
    /// The one that the worlds have moved from, or are to move to.
    other_database: Option<Game>,
    model: Model,
    /// The two that are open.
    worlds: [i64; 2],
    merges: Merges,
    pool: &'static [&'static str],
    random: fastrand::Rng,
    tokens: Vec<(Who, Token)>,
    prepared: Vec<(Who, Prepared)>,
    has_prepared: bool,
    /// The names that worlds were told of.
    shown: BTreeMap<(Namespace, Owner), String>,
    applied: Vec<Request>,
}

fn minutes(count: i64) -> Duration {
    Duration::from_secs(60 * count.unsigned_abs())
}

fn subject(who: Who) -> Subject {
    let subject = if who.is_new { Subject::creation } else { Subject::existing };
    let subject = subject(&namespace(who.world), &account(who.actor), &character(who.owner));
    let subject = if who.skips_cooldown { subject.skipping_cooldown() } else { subject };
    let subject = if who.is_staff { subject.as_staff("why") } else { subject };
    who.account.map_or(subject.clone(), |id| subject.with_account(&account(id)))
}

impl Run {
    fn new(seed: u64) -> Self {
        let hold = HoldLength::Exactly(minutes(HOLD));
        let rules = Rules::default()
            .with_reservation_lifetime(minutes(RESERVATION))
            .with_request_lifetime(365 * DAY)
            .with_cooldown(minutes(COOLDOWN))
            .with_rename_hold(hold)
            .with_release_hold(hold)
            .with_release_hold_quota(RELEASE_HOLD_QUOTA);
        let has_tags = seed.is_multiple_of(3);
        let with = |policy: NamePolicyBuilder| {
            let policy = if has_tags { policy.tags(Tags::drawn(1).or_chosen()) } else { policy };
            rules.clone().with_policy(policy.build().unwrap())
        };
        let (mut game, mut random) =
            (Game::with(with(NamePolicy::builder())), fastrand::Rng::with_seed(seed));
        game.names = game.names.clone().with_class("strict", with(strict_policy())).unwrap();
        game.execute(&format!("SELECT setseed({})", random.f64()));
        let mut run = Self {
            seed,
            log: Vec::new(),
            game,
            random,
            pool: if has_tags { &TAGGED_NAMES } else { &NAMES },
            model: Model { has_tags, ..Model::default() },
            worlds: [1, 2],
            merges: Merges::new(),
            tokens: Vec::new(),
            prepared: Vec::new(),
            other_database: None,
            has_prepared: false,
            shown: BTreeMap::new(),
            applied: Vec::new(),
        };
        run.ban(None);

        // So that its tags run out.
        for (world, tag) in [1, 2]
            .into_iter()
            .flat_map(|world| (1..10).map(move |tag| (world, tag)))
            .filter(|_| has_tags)
        {
            let name = format!("Mira#{tag}");
            run.game.block_in(&namespace(world), Block::new(&name, "why"));
            run.model
                .block(Who { world, ..Who::default() }, &parse(world, &name), FOR_GOOD)
                .unwrap();
        }
        run
    }

    fn namespaces(&self) -> [Namespace; 2] {
        self.worlds.map(namespace)
    }

    fn anyone(&mut self) -> Who {
        let world = self.worlds[self.random.usize(..2)];
        let known = self.model.owners.keys().filter(|key| key.0 == world).map(|key| key.1);
        let ids: Vec<_> = known.chain(1..=OWNERS).collect();
        let owner = ids[self.random.usize(..ids.len())];
        let is_new = self.model.owners.contains_key(&(world, owner)) == (self.random.u8(..10) == 0);
        // The actor is often not the owner's account, and the host often names none.
        let account = Some(owner % 3 + 1).filter(|_| self.random.bool());
        Who {
            world,
            actor: self.random.i64(1..=4),
            owner,
            is_new,
            account,
            skips_cooldown: self.random.u8(..6) == 0,
            is_staff: self.random.u8(..12) == 0,
            is_deferred: false,
        }
    }

    fn any_name(&mut self) -> &'static str {
        self.pool[self.random.usize(..self.pool.len())]
    }

    fn other_world(&self, who: Who) -> i64 {
        self.worlds[0] + self.worlds[1] - who.world
    }

    fn ban(&mut self, word: Option<&'static str>) {
        self.model.banned = word;
        let words = WordRules::builder().reserve(Match::Token, ["gm"]);
        let words = word
            .into_iter()
            .fold(words, |words, word| words.ban(Match::Substring, [word]))
            .build()
            .unwrap();
        for world in [1, 1 + REKEYED] {
            self.game.names.rules(&namespace(world)).policy().set_words(words.clone());
        }
    }

    /// One of the latest tokens, mostly with the subject that it was issued to.
    fn any_token(&mut self) -> Option<(Who, usize, Token)> {
        let index = self.tokens.len().checked_sub(self.random.usize(1..4))?;
        let (who, token) = self.tokens[index].clone();
        self.worlds.contains(&who.world).then_some(())?;
        Some((if self.random.u8(..8) == 0 { self.anyone() } else { who }, index, token))
    }

    /// Does one thing to both, and returns what it was with the answer that both gave.
    fn step(&mut self) -> (&'static str, Answer) {
        let before = self.model.clone();
        let (what, expected, actual) = match self.random.u8(..131) {
            126 if self.random.bool() => self.any_relocation(),
            126.. => self.any_journey(),
            116..120 => self.any_reclaim(),
            choice @ (0..60 | 104..) => self.send_any_request(choice),
            100..102 => self.any_job(),
            102..104 => {
                let word = [None, Some("mira"), Some("arin")][self.random.usize(..3)];
                self.ban(word);
                ("ban", Ok(()), Ok(()))
            }
            choice => self.any_other(choice),
        };
        self.log.push(format!("{what}: {expected:?}"));
        assert_eq!(self.as_answer(actual), expected, "{what}");
        if expected.is_err() {
            self.model = before;
        }
        self.model.given.clear();
        self.follow_notices();
        (what, expected)
    }

    /// Makes the same step twice: for the registry, and then for the model, which is told the tags
    /// that were drawn.
    fn send_any_request(&mut self, choice: u8) -> (&'static str, Answer, Result<()>) {
        let (random, model) = (self.random.clone(), self.model.clone());
        let (what, expected, request) = self.any_request(choice);
        let moves = (what == "transfer" && expected.is_ok())
            .then(|| Standings::of_absent(&self.game, &self.namespaces()));
        let actual =
            request(&self.game.names, &mut self.game.conn(), &self.merges).map(|outcome| {
                assert!(outcome.is_applied());
                outcome.into_inner()
            });

        (self.random, self.model) = (random, model);
        if let Ok((changes, name)) = &actual {
            self.log.extend(changes.iter().map(|it| {
                format!("  {} {}: {:?} > {:?}", it.namespace, it.owner, it.old_name, it.new_name)
            }));
            self.model.given =
                changes.iter().map(|change| change.name().to_owned()).chain(name.clone()).collect();
            self.applied.push(request);
            moves.inspect(|before| {
                before.assert_kept_after(&self.game, &self.namespaces(), &changes[0])
            });
        }
        (what, self.any_request(choice).1, actual.map(drop))
    }

    fn any_other(&mut self, choice: u8) -> (&'static str, Answer, Result<()>) {
        let (who, token) = (self.anyone(), self.any_token());
        let (text, flag) = (self.any_name(), self.random.bool());
        let (names, conn, model) = (&self.game.names, &mut *self.game.conn(), &mut self.model);

        match (choice, token) {
            (60..62, Some((who, index, token))) => {
                model.cancel(who, index);
                ("cancel", Ok(()), names.cancel(conn, &subject(who), &token))
            }
            (62..66, token) => {
                let (seoul, token) = (World::new(&database("seoul")), token.filter(|_| flag));
                let (who, choice) = token
                    .as_ref()
                    .map_or((who, Choice::Name(text)), |(who, _, token)| (*who, token.into()));
                let actual = names.prepare(conn, &subject(who), choice, &seoul, &request());
                let actual = actual.map(Outcome::into_inner).map(|prepared| {
                    model.given.push(prepared.name.clone());
                    self.prepared.push((who, prepared));
                    self.has_prepared = true;
                });
                match token {
                    Some((_, index, _)) => ("prepare", model.commit(who, index, true), actual),
                    None => (
                        "prepare_name",
                        model.may_claim(who, text).map(|name| model.prepare(who, &name)),
                        actual,
                    ),
                }
            }
            (66..70, _) if !self.prepared.is_empty() => {
                let (who, prepared) = self.prepared.remove(0);
                model.settle(who, flag);
                if flag {
                    let _ = names.admit(conn, &prepared).unwrap();
                }
                match names.revoke(conn, &prepared).unwrap() {
                    Verdict::Admitted(admission) => {
                        self.shown.insert((prepared.namespace, prepared.owner), prepared.name);
                        ("confirm", Ok(()), names.confirm(conn, &admission).map(drop))
                    }
                    Verdict::Revoked(revocation) => {
                        ("withdraw", Ok(()), names.withdraw(conn, &revocation))
                    }
                }
            }
            (70..73, _) if !self.applied.is_empty() => {
                let again = self.applied[self.random.usize(..self.applied.len())](
                    names,
                    conn,
                    &self.merges,
                );
                assert!(
                    matches!(
                        again,
                        Ok(Outcome::Replayed(_))
                            | Err(Error::AlreadyCreated(_) | Error::Refused(Refusal::Erased))
                    ),
                    "{again:?}"
                );
                ("replay", Ok(()), Ok(()))
            }
            (73, _) if flag => (
                "erase",
                model.erase(who),
                names.erase_owner(conn, &namespace(who.world), &character(who.owner)).map(drop),
            ),
            (73, _) => {
                let owner = (who.owner % 2 == 0).then_some(who);
                let listed = owner.map(|who| (namespace(who.world), character(who.owner)));
                let listed: Vec<_> = listed.iter().map(|(world, owner)| (world, owner)).collect();
                let actual = names.erase_account(conn, &account(who.actor), &listed);
                ("erase_account", model.erase_account(who.actor, owner), actual.map(drop))
            }
            (74..76, _) => {
                model.sweep();
                ("sweep", Ok(()), names.sweep(conn).map(drop))
            }
            (76..82, _) => ("wait", Ok(()), Ok(())),
            _ => {
                let (index, actual) = (self.tokens.len(), names.reserve(conn, &subject(who), text));
                let actual = actual.map(|reservation| {
                    model.given.push(reservation.name);
                    self.tokens.push((who, reservation.token));
                });
                ("reserve", model.reserve(who, text, index), actual)
            }
        }
    }
}

/// Returns what succeeded, and the codes of what did not.
fn play(seed: u64) -> [BTreeSet<&'static str>; 2] {
    let (mut run, mut succeeded, mut refusals) = (Run::new(seed), BTreeSet::new(), BTreeSet::new());
    for step in 1..=STEPS {
        match run.step() {
            (what, Ok(())) => {
                if what == "wait" {
                    run.model.now += 60;
                    run.game.pass_time(HOUR);
                }
                succeeded.insert(what)
            }
            (_, Err(no)) => refusals.insert(no.code),
        };

        let (who, text) = (run.anyone(), run.any_name());
        run.compare(who, text);
        if step % 4 == 0 {
            checks::agreement::assert_the_ways_agree(&run.game, &subject(who), text);
        }
        if step % 100 == 0 {
            checks::detours::assert_none_pays(
                &run.game,
                &run.namespaces(),
                step / 100,
                &mut run.random,
            );
        }
    }
    run.merges.keys().chain(&run.worlds).for_each(|&world| run.compare_outbox(world));

    // The model does not follow these two, so they come last.
    run.ban(None);
    // The recipes are for owners that live in the registry's own database.
    run.game.execute("DELETE FROM name_registry.global_namespaces");
    checks::losses::assert_retention_costs_nothing(&run.game, &run.namespaces());
    checks::recipes::assert_all_work(&run.game, &run.namespaces(), &mut run.random);
    [succeeded, refusals]
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}\nat seed {}", self.log.join("\n"), self.seed);
        }
    }
}

fn seeds() -> RangeInclusive<u64> {
    let Ok(given) = std::env::var("MODEL_SEEDS") else { return 1..=SEEDS };
    let (first, last) = given.split_once("..").unwrap_or(("1", &given));
    first.parse().unwrap()..=last.parse().unwrap()
}

#[test]
fn the_registry_does_what_its_model_does() {
    let queue = std::sync::Mutex::new(seeds());
    let next = || queue.lock().unwrap().next();
    let played: Vec<_> = std::thread::scope(|scope| {
        let player = || {
            std::iter::from_fn(next)
                .map(|seed| std::panic::catch_unwind(|| play(seed)).map_err(|_| seed))
                .collect::<Vec<_>>()
        };
        [(); 3]
            .map(|()| scope.spawn(player))
            .into_iter()
            .flat_map(|player| player.join().unwrap())
            .collect()
    });
    let failed: Vec<_> = played.iter().filter_map(|seed| seed.as_ref().err()).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");

    if seeds().count() >= usize::try_from(SEEDS).unwrap() {
        let [succeeded, refusals] = [0, 1].map(|which| {
            played.iter().flatten().flat_map(|sets| &sets[which]).collect::<BTreeSet<_>>()
        });
        assert_eq!(
            (succeeded.len(), refusals.len()),
            (37, 21),
            "the seeds must reach every path: {succeeded:?} {refusals:?}"
        );
    }
}
