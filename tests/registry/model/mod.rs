//! Seeded random sequences of every write, on PostgreSQL and on a model of the rules at once.

mod jobs;
mod lives;
mod market;
mod requests;
mod rules;
mod state;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};

use name_registry::name::{Match, NamePolicyBuilder, Tags, WordRules};
use name_registry::regions::{Prepared, Verdict, World, WorldId};

use self::lives::RELEASE_HOLD_QUOTA;
use self::rules::{COOLDOWN, HOLD, RESERVATION};
use self::state::{Answer, Model, State, Who};
use self::worlds::{REKEYED, namespace, parse, strict_policy};
use crate::game::*;

const SEEDS: u64 = 12;
const STEPS: usize = 500;
const OWNERS: i64 = 6;

/// Same names, twins, a disguise, and a name that is the same as one and a twin of another. The last
/// two are the same under the stricter key options.
const NAMES: [&str; 13] = [
    "BOB", "bob", "B0B", "JOIN", "join", "Joln", "Arin", "Ar1n", "Mira", "별", "달", "해 별",
    "해별",
];

/// For every fourth seed, whose classes have tags.
const TAGGED_NAMES: [&str; 13] = [
    "BOB#2",
    "bob#3",
    "B0B#2",
    "JOIN#2",
    "join#2",
    "Joln#3",
    "Arin#2",
    "Ar1n#2",
    "Arin#3",
    "Mira#2",
    "별#2",
    "해 별#2",
    "해별#2",
];

/// Where each merged world went, and what was added to its ids.
type Merges = BTreeMap<i64, (i64, i64)>;

/// A write that can be sent again with the same request id, also to where its owner is now.
type Request = Box<dyn Fn(&PgNameRegistry, &mut PgConnection, &Merges) -> Result<bool>>;

fn follow(mut who: Who, merges: &Merges) -> Who {
    while let Some(&(world, offset)) = merges.get(&who.world) {
        who = Who { world, owner: who.owner + offset, ..who };
    }
    who
}

struct Run {
    place: String,
    game: Game,
    model: Model,
    /// The two that are open.
    worlds: [i64; 2],
    merges: Merges,
    pool: &'static [&'static str],
    random: fastrand::Rng,
    tokens: Vec<(Who, Token)>,
    prepared: Vec<(Who, Prepared)>,
    applied: Vec<Request>,
}

/// Half an hour short, so that no deadline falls on the hour that the model's clock stops at.
fn hours(count: u64) -> std::time::Duration {
    std::time::Duration::from_secs(count * 3600 - 1800)
}

fn subject(who: Who) -> Subject {
    let subject = if who.is_new { Subject::creation } else { Subject::existing };
    let subject = subject(&namespace(who.world), &account(who.actor), &character(who.owner));
    let subject = if who.skips_cooldown { subject.skipping_cooldown() } else { subject };
    who.account.map_or(subject.clone(), |id| subject.with_account(&account(id)))
}

impl Run {
    fn new(seed: u64) -> Self {
        let hold = HoldLength::Exactly(hours(HOLD));
        let rules = Rules::default()
            .with_reservation_lifetime(hours(RESERVATION))
            .with_request_lifetime(365 * DAY)
            .with_cooldown(hours(COOLDOWN))
            .with_rename_hold(hold)
            .with_release_hold(hold)
            .with_release_hold_quota(RELEASE_HOLD_QUOTA);
        let has_tags = seed.is_multiple_of(4);
        let with = |policy: NamePolicyBuilder| {
            let policy = if has_tags { policy.tags(Tags::drawn(1).or_chosen()) } else { policy };
            rules.clone().with_policy(policy.build().unwrap())
        };
        let (mut game, random) =
            (Game::with(with(NamePolicy::builder())), fastrand::Rng::with_seed(seed));
        game.names = game.names.clone().with_class("strict", with(strict_policy())).unwrap();
        Self {
            place: String::new(),
            game,
            random,
            pool: if has_tags { &TAGGED_NAMES } else { &NAMES },
            model: Model::default(),
            worlds: [1, 2],
            merges: Merges::new(),
            tokens: Vec::new(),
            prepared: Vec::new(),
            applied: Vec::new(),
        }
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
        }
    }

    fn any_name(&mut self) -> &'static str {
        self.pool[self.random.usize(..self.pool.len())]
    }

    fn other_world(&self, who: Who) -> i64 {
        self.worlds[0] + self.worlds[1] - who.world
    }

    fn swap_word_lists(&mut self) {
        self.model.banned = [None, Some("mira"), Some("arin")][self.random.usize(..3)];
        let words = WordRules::builder().ban(Match::Substring, self.model.banned).build().unwrap();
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
        let (what, expected, actual) = match self.random.u8(..120) {
            116.. => self.any_reclaim(),
            choice @ (0..60 | 104..116) => {
                let (what, expected, request) = self.any_request(choice);
                let actual = request(&self.game.names, &mut self.game.conn(), &self.merges);
                self.applied.extend(actual.is_ok().then_some(request));
                (what, expected, actual.map(|is_applied| assert!(is_applied)))
            }
            100..102 => self.any_job(),
            102..104 => {
                self.swap_word_lists();
                ("ban", Ok(()), Ok(()))
            }
            choice => self.any_other(choice),
        };
        assert_eq!(actual.map_err(|error| error.code()), expected, "{what}");
        if expected.is_err() {
            self.model = before;
        }
        (what, expected)
    }

    fn any_other(&mut self, choice: u8) -> (&'static str, Answer, Result<()>) {
        let (who, token) = (self.anyone(), self.any_token());
        let (text, flag) = (self.any_name(), self.random.bool());
        let (names, conn, model) = (&self.game.names, &mut *self.game.conn(), &mut self.model);

        match (choice, token) {
            (60..62, Some((who, index, token))) => {
                let before = model.clone();
                if model.redeem(who, index).is_err() {
                    *model = before;
                }
                ("cancel", Ok(()), names.cancel(conn, &subject(who), &token))
            }
            (62..66, Some((who, index, token))) => {
                let seoul = World::new(&WorldId::new("seoul").unwrap());
                let actual = names.prepare(conn, &subject(who), &token, &seoul, &request());
                let actual = actual.map(|outcome| self.prepared.push((who, outcome.into_inner())));
                ("prepare", model.commit(who, index, true), actual)
            }
            (66..70, _) if !self.prepared.is_empty() => {
                let (who, prepared) = self.prepared.remove(0);
                model.settle(who, flag);
                if flag {
                    let _ = names.admit(conn, &prepared).unwrap();
                }
                match names.revoke(conn, &prepared).unwrap() {
                    Verdict::Admitted(admission) => {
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
                        Ok(false) | Err(Error::AlreadyCreated(_) | Error::Refused(Refusal::Erased))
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
                let expected = model.reserve(who, &parse(who.world, text), self.tokens.len());
                let actual = names.reserve(conn, &subject(who), text);
                (
                    "reserve",
                    expected,
                    actual.map(|reservation| self.tokens.push((who, reservation.token))),
                )
            }
        }
    }

    /// Each current owner's version and name, with `None` for a placeholder.
    fn expected_names(&self, number: i64) -> BTreeMap<Owner, (Version, Option<String>)> {
        let current = self
            .model
            .owners
            .iter()
            .filter(|(key, owner)| key.0 == number && owner.state == State::Current);
        current
            .map(|(key, owner)| {
                (character(key.1), (owner.version.into(), owner.name.as_ref().map(Name::to_string)))
            })
            .collect()
    }

    fn compare(&mut self) {
        let (who, text) = (self.anyone(), self.any_name());
        let number = who.world;
        let (names, conn) = (&self.game.names, &mut *self.game.conn());

        let found =
            names.search(conn, &namespace(number), "", Page::first(99)).unwrap().into_iter();
        let found =
            found.map(|now| (now.owner, (now.version, (!now.needs_name).then_some(now.name))));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), self.expected_names(number));

        let stranger = Who { world: number, ..Who::default() };
        let answer = |availability| match availability {
            Ok(Availability::Available(_)) => Ok(()),
            Ok(Availability::Unavailable(refusal)) => Err(refusal.code()),
            Err(error) => panic!("{error}"),
        };
        let name = &parse(number, text);
        let expected =
            self.model.is_allowed(name).and(self.model.is_open_to_choose(stranger, name));
        assert_eq!(answer(names.check(conn, &namespace(number), text)), expected, "{text}");
        let expected = self.model.may_claim(who, name).and(self.model.is_not_busy(who));
        assert_eq!(
            answer(names.check_for(conn, &subject(who), text)),
            expected,
            "{text} for {who:?}"
        );

        let current = self.model.owner(who).filter(|owner| owner.state == State::Current);
        let lost = current.and_then(|owner| Some(owner.lost.as_ref()?.0.to_string()));
        assert_eq!(
            names.status(conn, &namespace(number), &character(who.owner)).unwrap().lost_name,
            lost
        );
    }

    fn compare_outbox(&self, number: i64) {
        let mut replayed = BTreeMap::new();
        let events = self
            .game
            .names
            .read_events(&mut *self.game.conn(), &namespace(number), 0.into(), 1000)
            .unwrap();
        for Change { owner, version, new_name, needs_name, .. } in
            events.into_iter().map(|event| event.change)
        {
            match new_name {
                Some(name) => replayed.insert(owner, (version, (!needs_name).then_some(name))),
                None => replayed.remove(&owner),
            };
        }
        assert_eq!(replayed, self.expected_names(number));
    }
}

/// Returns what succeeded, and the codes of what did not.
fn play(seed: u64) -> [BTreeSet<&'static str>; 2] {
    let (mut run, mut succeeded, mut refusals) = (Run::new(seed), BTreeSet::new(), BTreeSet::new());
    for step in 0..STEPS {
        run.place = format!("seed {seed}, step {step}");
        match run.step() {
            (what, Ok(())) => {
                if what == "wait" {
                    run.model.now += 1;
                    run.game.pass_time(HOUR);
                }
                succeeded.insert(what)
            }
            (_, Err(code)) => refusals.insert(code),
        };
        run.compare();
    }
    run.merges.keys().chain(&run.worlds).for_each(|&world| run.compare_outbox(world));
    [succeeded, refusals]
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("at {}", self.place);
        }
    }
}

#[test]
fn the_registry_does_what_its_model_does() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let reached: Vec<_> = std::thread::scope(|scope| {
        let share =
            |first| scope.spawn(move || (first..=seeds).step_by(3).map(play).collect::<Vec<_>>());
        [1, 2, 3].map(share).into_iter().flat_map(|share| share.join().unwrap()).collect()
    });
    let [succeeded, refusals] =
        [0, 1].map(|which| reached.iter().flat_map(|sets| &sets[which]).collect::<BTreeSet<_>>());
    assert_eq!(
        (succeeded.len(), refusals.len()),
        (29, 18),
        "the seeds must reach every path: {succeeded:?} {refusals:?}"
    );
}
