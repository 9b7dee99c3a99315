//! Seeded random sequences of every write, on PostgreSQL and on a model of the rules at once.

mod jobs;
mod rules;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};

use name_registry::regions::{Prepared, Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use self::rules::{Answer, COOLDOWN, HOLD, Model, RESERVATION, State, Who};
use self::worlds::{namespace, parse, strict_policy};
use crate::game::*;

const SEEDS: u64 = 6;
const STEPS: usize = 500;
const OWNERS: i64 = 6;

/// Same names, twins, and a name that is the same as one and a twin of another. The last two are the
/// same under the stricter key options.
const NAMES: [&str; 12] =
    ["BOB", "bob", "B0B", "JOIN", "join", "Joln", "Arin", "Mira", "별", "달", "해 별", "해별"];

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
    game: Game,
    model: Model,
    /// The two that are open.
    worlds: [i64; 2],
    merges: Merges,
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
    subject(&namespace(who.world), &account(who.actor), &character(who.owner))
}

/// Builds a [`Request`] that owns what it needs. A subject that is named in brackets follows merges.
macro_rules! request {
    ($([$who:ident])? $method:ident($($argument:expr),*)) => {{
        let id = request();
        Box::new(move |names: &PgNameRegistry, conn: &mut PgConnection, _merges: &Merges| {
            $(let $who = follow($who, _merges);)?
            names.$method(conn, $($argument,)* &id).map(|outcome| outcome.is_applied())
        }) as Request
    }};
}

impl Run {
    fn new(seed: u64) -> Self {
        let hold = HoldLength::Exactly(hours(HOLD));
        let rules = Rules::default()
            .with_reservation_lifetime(hours(RESERVATION))
            .with_request_lifetime(365 * DAY)
            .with_cooldown(hours(COOLDOWN))
            .with_rename_hold(hold)
            .with_release_hold(hold);
        let (mut game, random) = (Game::with(rules.clone()), fastrand::Rng::with_seed(seed));
        game.names =
            game.names.clone().with_class("strict", rules.with_policy(strict_policy())).unwrap();
        Self {
            game,
            random,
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
        Who { world, actor: self.random.i64(1..=3), owner, is_new }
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
        let (what, expected, actual) = match self.random.u8(..102) {
            choice @ 0..60 => {
                let (what, expected, request) = self.any_request(choice);
                let actual = request(&self.game.names, &mut self.game.conn(), &self.merges);
                self.applied.extend(actual.is_ok().then_some(request));
                (what, expected, actual.map(|is_applied| assert!(is_applied)))
            }
            100.. => self.any_job(),
            choice => self.any_other(choice),
        };
        assert_eq!(actual.map_err(|error| error.code()), expected, "{what}");
        if expected.is_err() {
            self.model = before;
        }
        (what, expected)
    }

    fn any_request(&mut self, choice: u8) -> (&'static str, Answer, Request) {
        let (who, second, token) = (self.anyone(), self.anyone(), self.any_token());
        let (text, flag) = (NAMES[self.random.usize(..NAMES.len())], self.random.bool());
        let (name, model, old) =
            (&parse(who.world, text), &mut self.model, Who { is_new: false, ..who });
        let (place, actor) = (namespace(who.world), account(who.actor));
        let other_world = self.worlds[0] + self.worlds[1] - who.world;
        let fallback = if flag { IfTaken::Placeholder } else { IfTaken::Refuse };

        match (choice, token) {
            (0..14, Some((who, index, token))) => (
                "commit",
                model.commit(who, index, false),
                request!([who] commit(&subject(who), &token)),
            ),
            (..24, _) => {
                let expected = model.plainly_free(who, name).and(model.may_take(who, name, false));
                (
                    "claim",
                    expected.map(|()| model.take(who, name)),
                    request!([who] claim(&subject(who), text)),
                )
            }
            (24..27, _) => {
                let second = Who { world: other_world, ..second };
                let expected =
                    model.may_take(who, name, false).and(model.may_take(second, name, false));
                let expected = expected
                    .map(|()| [who, second].into_iter().for_each(|who| model.take(who, name)));
                (
                    "claim_all",
                    expected,
                    request!(claim_all(&[(&subject(who), text), (&subject(second), text)])),
                )
            }
            (27..32, _) => (
                "release",
                model.release(old, State::Released).map(drop),
                request!([old] release(&subject(old))),
            ),
            (32..40, _) => (
                "restore",
                model.restore(old, flag),
                request!([old] restore(&subject(old), fallback)),
            ),
            (40..44, _) => {
                let there = Who { world: other_world, owner: second.owner, ..old };
                let (target, owner) = (namespace(there.world), character(there.owner));
                let send = request!(transfer(
                    &subject(old),
                    Transfer::to(&target).with_owner(&owner).if_taken(fallback)
                ));
                ("transfer", model.transfer(old, there, flag), send)
            }
            (44..49, _) => {
                let order = if flag {
                    ForcedRename::to(text, "why")
                } else {
                    ForcedRename::to_placeholder("why")
                };
                let order = if choice == 44 { order.blocking_old_name() } else { order };
                let expected = model.force(old, flag.then_some(name), choice == 44);
                ("force_rename", expected, request!([old] force_rename(&subject(old), order)))
            }
            (49..52, _) => (
                "hold",
                model.hold(who, name),
                request!([who] hold(&namespace(who.world), &actor, text, hours(HOLD))),
            ),
            (52..55, _) => {
                let held = model
                    .live(who.world)
                    .find_map(|claim| claim.actor.zip(Some(claim.name.clone())));
                let (id, name) = held.filter(|_| flag).unwrap_or((who.actor, name.clone()));
                let expected = model.lift(who.world, Some(id), &name);
                ("lift_hold", expected, request!(lift_hold(&place, &account(id), name.display())))
            }
            (55, _) => (
                "block",
                model.block(who, name),
                request!([who] block(&namespace(who.world), &actor, Block::new(text, "why"))),
            ),
            _ => (
                "unblock",
                model.lift(who.world, None, name),
                request!(unblock(&place, &actor, text)),
            ),
        }
    }

    fn any_other(&mut self, choice: u8) -> (&'static str, Answer, Result<()>) {
        let (who, token) = (self.anyone(), self.any_token());
        let (text, flag) = (NAMES[self.random.usize(..NAMES.len())], self.random.bool());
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
        let (number, text) =
            (self.worlds[self.random.usize(..2)], NAMES[self.random.usize(..NAMES.len())]);
        let (names, conn) = (&self.game.names, &mut *self.game.conn());

        let found =
            names.search(conn, &namespace(number), "", Page::first(99)).unwrap().into_iter();
        let found =
            found.map(|now| (now.owner, (now.version, (!now.needs_name).then_some(now.name))));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), self.expected_names(number));

        let stranger = Who { world: number, actor: 0, owner: 0, is_new: true };
        let answer = match names.check(conn, &namespace(number), text).unwrap() {
            Availability::Available(_) => Ok(()),
            Availability::Unavailable(refusal) => Err(refusal.code()),
        };
        assert_eq!(answer, self.model.is_free(stranger, &parse(number, text), false), "{text}");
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

#[test]
fn the_registry_does_what_its_model_does() {
    let (mut succeeded, mut refusals) = (BTreeSet::new(), BTreeSet::new());
    for seed in 1..=std::env::var("MODEL_SEEDS").map_or(SEEDS, |count| count.parse().unwrap()) {
        let mut run = Run::new(seed);
        for step in 0..STEPS {
            println!("seed {seed}, step {step}");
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
    }
    assert_eq!(
        (succeeded.len(), refusals.len()),
        (24, 14),
        "the seeds must reach every path: {succeeded:?} {refusals:?}"
    );
}
