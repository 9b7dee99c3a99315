//! What must be true of the clients' logs and the outboxes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::SystemTime;

use name_registry::outbox::Event;
use name_registry::{Change, ChangeKind, NamePolicy, Namespace, Owner};

use crate::game::Game;
use crate::log::Entry;
use crate::regions;

/// A change's namespace, owner and version.
pub type Step = (String, String, i64);

pub fn step(change: &Change) -> Step {
    (change.namespace.to_string(), change.owner.to_string(), change.version.into())
}

pub type Names = BTreeMap<Owner, String>;

/// Everything that is known of the run, and what is wrong with it so far.
pub struct Inquest<'a> {
    pub log: &'a [Entry],
    pub outboxes: &'a BTreeMap<Namespace, Vec<Event>>,
    pub changes: BTreeMap<Step, &'a Change>,
    /// The requests whose host part committed.
    pub receipts: Vec<(String, Step)>,
    /// Those that an import or a merge brought in, and that may therefore have a look-alike.
    pub arrivals: HashSet<(&'a Namespace, &'a Owner)>,
    pub violations: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(String),
    Look(String),
}

pub fn keys(name: &str) -> [Key; 2] {
    let name = NamePolicy::default().adopt(name).expect("the registry gave this name");
    [Key::Name(name.name_key().to_owned()), Key::Look(name.look_key().to_owned())]
}

impl<'a> Inquest<'a> {
    pub fn require(&mut self, holds: bool, violation: impl FnOnce() -> String) {
        self.violations.extend((!holds).then(violation));
    }

    fn acknowledgements(
        &self,
    ) -> impl Iterator<Item = (&'a String, bool, &'a Change, SystemTime)> + use<'a> {
        self.log.iter().filter_map(|entry| match entry {
            Entry::Acknowledged { request, is_replay, change, at } => {
                Some((request, *is_replay, change, *at))
            }
            _ => None,
        })
    }

    fn may_share(&self, key: &Key, namespace: &'a Namespace, owners: [&'a Owner; 2]) -> bool {
        let has_arrived = |owner| self.arrivals.contains(&(namespace, owner));
        owners[0] == owners[1]
            || (matches!(key, Key::Look(_)) && owners.into_iter().any(has_arrived))
    }

    /// The owner's changes after this one.
    fn later(&self, change: &Change) -> impl Iterator<Item = &'a Change> + use<'a, '_> {
        let (namespace, owner, version) = step(change);
        let range = (namespace.clone(), owner.clone(), version + 1)..(namespace, owner, i64::MAX);
        self.changes.range(range).map(|(_, change)| *change)
    }

    /// Whether the registry has this change, apart from what an erasure has taken out since.
    fn is_kept(&self, seen: &Change) -> bool {
        let Some(&kept) = self.changes.get(&step(seen)) else { return false };
        let mut expected = seen.clone();
        expected.actor = expected.actor.filter(|_| kept.actor.is_some());
        if *kept != expected && self.later(seen).any(|change| change.kind == ChangeKind::Erased) {
            (expected.old_name, expected.new_name, expected.reason) = (None, None, None);
        }
        *kept == expected
    }

    /// By the clients' clocks. An owner surely bore a name from when its change was acknowledged
    /// until its next change was first asked for. Returns how many such tenures there are.
    pub fn no_name_had_two_owners(&mut self, except_in: &Namespace) -> usize {
        let sent: HashMap<_, _> = (self.log.iter())
            .filter_map(|entry| {
                if let Entry::Sent { request, at } = entry { Some((request, *at)) } else { None }
            })
            .collect();
        let asked_for: HashMap<_, _> =
            self.receipts.iter().map(|(request, step)| (step, sent[request])).collect();

        let mut tenures = BTreeSet::new();
        for (_, _, change, from) in
            self.acknowledgements().filter(|(.., change, _)| change.namespace != *except_in)
        {
            let until = self.later(change).next().map_or_else(SystemTime::now, |next| {
                asked_for.get(&step(next)).copied().unwrap_or_else(|| next.changed_at.into())
            });
            let keys = change.new_name.iter().filter(|_| from < until).flat_map(|name| keys(name));
            tenures.extend(keys.map(|key| ((&change.namespace, key), from, until, &change.owner)));
        }

        let mut longest = HashMap::new();
        for (place @ (namespace, key), from, until, owner) in &tenures {
            let (other_until, other) = *longest.entry(place).or_insert((until, *owner));
            self.require(
                other_until <= from || self.may_share(key, namespace, [other, owner]),
                || format!("{other} and {owner} had {key:?} at once"),
            );
            longest.insert(place, (other_until, other).max((until, owner)));
        }
        tenures.len()
    }

    pub fn no_acknowledged_change_was_lost(&mut self) -> usize {
        let others = self.log.iter().filter_map(|entry| {
            if let Entry::Changed(change) = entry { Some(change) } else { None }
        });
        for change in self.acknowledgements().map(|(_, _, change, _)| change).chain(others) {
            self.require(self.is_kept(change), || format!("lost: {change:?}"));
        }
        self.acknowledgements().count()
    }

    pub fn each_request_took_effect_once(&mut self, global: &Namespace) {
        let (receipts, mut done, mut parts) =
            (self.receipts.clone(), HashSet::new(), HashSet::new());
        let swaps: HashSet<_> = (self.log.iter())
            .filter_map(
                |entry| if let Entry::Swap { request } = entry { Some(request) } else { None },
            )
            .collect();
        for (request, step) in &receipts {
            done.insert(request);
            // A transfer has two parts, and a swap has one for each owner.
            let part = self.changes.get(step).map(|change| match change.kind {
                ChangeKind::Renamed if swaps.contains(request) => {
                    (change.kind, Some(&change.owner))
                }
                _ => (change.kind, None),
            });
            self.require(parts.insert((request, part)), || {
                format!("the host did its part of {request} twice")
            });
        }

        let steps = receipts.iter().map(|(_, step)| step);
        let here: HashSet<_> = steps.filter(|step| step.2 != regions::NO_VERSION).collect();
        let swapped: HashSet<_> = receipts
            .iter()
            .filter(|(request, _)| swaps.contains(request))
            .map(|(_, step)| step)
            .collect();
        for (step, change) in self.changes.clone() {
            use ChangeKind::{Created, Forced, MovedIn, Released, Renamed};
            let is_asked_for =
                matches!(change.kind, Created | Renamed | Forced | Released | MovedIn);
            // An owner steps aside in a swap, and the host hears only of where it ends.
            let next = (step.0.clone(), step.1.clone(), step.2 + 1);
            let has_part = here.contains(&step) || (change.needs_name && swapped.contains(&next));
            self.require(!is_asked_for || change.namespace == *global || has_part, || {
                format!("the host has no part in {step:?}")
            });
        }
        for step in here {
            self.require(self.changes.contains_key(step), || format!("only the host has {step:?}"));
        }

        let (mut applied, mut results) = (HashSet::new(), HashMap::new());
        for (request, is_replay, change, _) in self.acknowledgements() {
            self.require(is_replay || applied.insert(request), || {
                format!("{request} was applied twice")
            });
            self.require(*results.entry(request).or_insert(step(change)) == step(change), || {
                format!("{request} had two results")
            });
            self.require(done.contains(request), || {
                format!("the host's part of {request} was lost")
            });
        }
        for entry in self.log {
            if let Entry::RolledBack { request } = entry {
                self.require(!done.contains(request), || {
                    format!("{request} was rolled back and took effect")
                });
            }
        }
    }

    pub fn no_blocked_name_was_taken(&mut self) {
        let mut taken = BTreeSet::new();
        for (_, _, change, _) in self.acknowledgements() {
            let at = SystemTime::from(change.changed_at);
            taken.extend(
                change.new_name.iter().map(|name| (&change.namespace, keys(name)[0].clone(), at)),
            );
        }
        for entry in self.log {
            if let Entry::Blocked { namespace, name, at, until } = entry
                && at < until
            {
                let [key, _] = keys(name);
                let mut meanwhile =
                    taken.range((namespace, key.clone(), *at)..(namespace, key, *until));
                self.require(meanwhile.next().is_none(), || {
                    format!("{name} was taken while it was blocked")
                });
            }
        }
    }

    pub fn readers_got_everything(&mut self, namespace: &Namespace, mut rewarded: Vec<i64>) {
        let by_position: BTreeMap<_, _> = self.outboxes[namespace]
            .iter()
            .map(|event| (i64::from(event.position), step(&event.change)))
            .collect();
        let mut delivered = BTreeSet::new();
        for entry in self.log {
            let (Entry::Delivered(event) | Entry::Read { event, .. }) = entry else { continue };
            let position = i64::from(event.position);
            let is_as_read = by_position.get(&position) == Some(&step(&event.change))
                && self.is_kept(&event.change);
            self.require(is_as_read, || format!("position {position} changed"));
            match entry {
                Entry::Read { after, .. } => {
                    self.require(position == after + 1, || {
                        format!("a reader skipped to {position}")
                    });
                }
                _ => drop(delivered.insert(position)),
            }
        }
        rewarded.sort_unstable();
        self.require(delivered.iter().eq(by_position.keys()), || {
            "the consumer missed a change".to_owned()
        });
        self.require(rewarded.iter().eq(by_position.keys()), || {
            "an effect did not happen exactly once".to_owned()
        });
    }

    /// Plays the outbox from the start, with one owner for each key at every step.
    pub fn replay(&mut self, namespace: &'a Namespace) -> Names {
        let (mut bearers, mut versions) = (HashMap::<&Owner, (_, [Key; 2])>::new(), HashMap::new());
        for Event { position, change, .. } in &self.outboxes[namespace] {
            let last = versions.insert(&change.owner, change.version);
            self.require(last < Some(change.version), || {
                format!("position {position} is out of order")
            });

            bearers.remove(&change.owner);
            let Some(name) = &change.new_name else { continue };
            let wanted = keys(name);
            for (other, (_, borne)) in &bearers {
                let mut shared = wanted.iter().filter(|key| borne.contains(key));
                let is_allowed =
                    shared.all(|key| self.may_share(key, namespace, [other, &change.owner]));
                self.require(is_allowed, || {
                    format!("at position {position} of {namespace}, {name} has two owners")
                });
            }
            bearers.insert(&change.owner, (name, wanted));
        }
        bearers.into_iter().map(|(owner, (name, _))| (owner.clone(), name.clone())).collect()
    }

    /// A run in which little happens would pass every other check. Returns how many changes there
    /// are of each kind.
    pub fn enough_has_happened(
        &mut self,
        game: &Game,
        answers: &BTreeMap<&String, u64>,
        crashes: usize,
    ) -> BTreeMap<String, u64> {
        let mut kinds = BTreeMap::new();
        for change in self.changes.values() {
            *kinds.entry(format!("{:?}", change.kind)).or_insert(0) += 1;
        }
        for kind in ["Renamed", "Displaced", "MovedIn", "Imported", "Erased"] {
            self.require(kinds.contains_key(kind), || {
                format!("no change was {kind}, so too little is shown")
            });
        }

        let count = |code: &str| answers.get(&code.to_owned()).copied().unwrap_or(0);
        let has =
            |namespace, kind| self.outboxes[namespace].iter().any(|it| it.change.kind == kind);
        // A short run can end before these have had their turn, so each is due after so many crashes.
        for (what, has_happened, due_after) in [
            ("no merge ended under traffic", count("replayed_after_merge") > 0, 7),
            // One move is made before the traffic, and one may end after it.
            ("no move ended under traffic", count("move_done") > 2, 3),
            ("no owner left the roaming world", has(&game.roaming, ChangeKind::MovedOut), 3),
            ("staff renamed no global owner", has(&game.global, ChangeKind::Forced), 3),
        ] {
            self.require(has_happened || crashes < due_after, || what.to_owned());
        }
        kinds
    }

    /// Returns how often each answer was given.
    pub fn every_answer_was_proper(
        &mut self,
        outages: &[Range<SystemTime>],
    ) -> BTreeMap<&'a String, u64> {
        let mut answers = BTreeMap::new();
        for entry in self.log {
            match entry {
                Entry::Call(code) => *answers.entry(code).or_insert(0) += 1,
                Entry::Unexpected(what) => self.violations.push(format!("unexpected: {what}")),
                Entry::Slow { from, took } => {
                    let was_down =
                        outages.iter().any(|down| down.start < *from + *took && *from < down.end);
                    self.require(was_down, || format!("a player's call took {took:?}"));
                }
                _ => {}
            }
        }
        answers
    }
}
