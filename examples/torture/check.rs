//! Holding the clients' logs against each other and against what the databases ended with.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use diesel::prelude::*;
use name_registry::outbox::{Event, Position};
use name_registry::{Change, NamePolicy, Namespace, Page};

use crate::Result;
use crate::game::{Database, Game, characters, receipts, rewards};
use crate::log::Entry;

pub struct Verdict {
    pub violations: Vec<String>,
    pub counts: String,
}

/// A request whose host part committed, with the owner and version that it gave.
type Receipt = (String, String, i64);

/// Each owner's name.
type Names = BTreeMap<String, String>;

#[derive(Default)]
struct Findings(Vec<String>);

impl Findings {
    fn require(&mut self, holds: bool, violation: impl FnOnce() -> String) {
        self.0.extend((!holds).then(violation));
    }
}

pub fn everything(game: &Game, log: &[Entry]) -> Result<Verdict> {
    let (authority, world) =
        (&mut game.connect(Database::Authority)?, &mut game.connect(Database::World)?);
    let (local, global) =
        (whole_outbox(game, authority, &game.local)?, whole_outbox(game, authority, &game.global)?);
    let (local_receipts, global_receipts) =
        (receipts::table.load(authority)?, receipts::table.load(world)?);
    let mut found = Findings::default();

    let tenures = no_name_had_two_owners(&mut found, log, &game.local, &local_receipts);
    let acknowledged =
        no_acknowledged_change_was_lost(&mut found, log, local.iter().chain(&global));
    no_request_took_effect_twice(&mut found, log, local_receipts.iter().chain(&global_receipts));
    readers_got_everything(
        &mut found,
        log,
        &local,
        rewards::table.select(rewards::position).load(authority)?,
    );

    for (namespace, events, receipts, in_host) in [
        (&game.local, &local, &local_receipts, names_in_host(authority)?),
        (&game.global, &global, &global_receipts, names_in_host(world)?),
    ] {
        let registered = game.names.search(authority, namespace, "", Page::first(1000))?;
        let registered: Names =
            registered.into_iter().map(|now| (now.owner.to_string(), now.name)).collect();
        let replayed = replay(&mut found, events);
        found.require(replayed == registered, || {
            format!("{namespace}: the outbox gives {replayed:?}, not {registered:?}")
        });
        found.require(in_host == registered, || {
            format!("{namespace}: the host has {in_host:?}, not {registered:?}")
        });
        found.require(events.len() == receipts.len(), || {
            format!("{namespace}: changes and host commits differ in number")
        });
        found.require(!events.is_empty(), || {
            format!("{namespace}: nothing happened, so nothing is shown")
        });
        found.0.extend(
            game.names
                .audit(authority, namespace)?
                .violations
                .iter()
                .map(|broken| format!("{broken:?}")),
        );
    }

    let mut answers = BTreeMap::new();
    for entry in log {
        match entry {
            Entry::Call(code) => *answers.entry(code).or_insert(0_u64) += 1,
            Entry::Unexpected(what) => found.0.push(format!("unexpected: {what}")),
            _ => {}
        }
    }
    let counts = format!(
        "answers: {answers:?}\nchanges: {} local, {} global; {acknowledged} acknowledgements and {tenures} tenures checked\noperations: {}",
        local.len(),
        global.len(),
        answers.values().sum::<u64>(),
    );
    Ok(Verdict { violations: found.0, counts })
}

fn whole_outbox(game: &Game, conn: &mut PgConnection, namespace: &Namespace) -> Result<Vec<Event>> {
    let mut events: Vec<Event> = Vec::new();
    loop {
        let after = events.last().map_or(Position::START, |event| event.position);
        match game.names.read_events(conn, namespace, after, 1000)? {
            more if more.is_empty() => return Ok(events),
            more => events.extend(more),
        }
    }
}

fn names_in_host(conn: &mut PgConnection) -> QueryResult<Names> {
    let named = characters::table.filter(characters::name.is_not_null());
    Ok(named
        .select((characters::owner, characters::name.assume_not_null()))
        .load(conn)?
        .into_iter()
        .collect())
}

fn keys(name: &str) -> [String; 2] {
    let name = NamePolicy::default().adopt(name).expect("the registry gave this name");
    [format!("name {}", name.name_key()), format!("look {}", name.look_key())]
}

fn acknowledgements(log: &[Entry]) -> impl Iterator<Item = (&String, bool, &Change, SystemTime)> {
    log.iter().filter_map(|entry| match entry {
        Entry::Acknowledged { request, is_replay, change, at } => {
            Some((request, *is_replay, change, *at))
        }
        _ => None,
    })
}

/// By the clients' clocks alone. An owner surely bore a name from when its change was acknowledged
/// until the request for its next change was first sent. Returns how many such tenures there are.
fn no_name_had_two_owners(
    found: &mut Findings,
    log: &[Entry],
    namespace: &Namespace,
    receipts: &[Receipt],
) -> usize {
    let sent: HashMap<_, _> = (log.iter())
        .filter_map(|entry| {
            if let Entry::Sent { request, at } = entry { Some((request, *at)) } else { None }
        })
        .collect();
    let asked_for: HashMap<_, _> = receipts
        .iter()
        .map(|(request, owner, version)| ((owner.as_str(), *version), sent[request]))
        .collect();

    let mut tenures = BTreeSet::new();
    for (_, _, change, from) in
        acknowledgements(log).filter(|(.., change, _)| change.namespace == *namespace)
    {
        let next = (change.owner.as_str(), i64::from(change.version) + 1);
        let until = asked_for.get(&next).copied().unwrap_or_else(SystemTime::now);
        let keys = change.new_name.iter().filter(|_| from < until).flat_map(|name| keys(name));
        tenures.extend(keys.map(|key| (key, from, until, &change.owner)));
    }

    let mut longest = HashMap::new();
    for (key, from, until, owner) in &tenures {
        let (other_until, other) = *longest.entry(key).or_insert((until, owner));
        found.require(other == owner || other_until <= from, || {
            format!("{other} and {owner} had {key} at once")
        });
        longest.insert(key, (other_until, other).max((until, owner)));
    }
    tenures.len()
}

fn no_acknowledged_change_was_lost<'a>(
    found: &mut Findings,
    log: &[Entry],
    events: impl Iterator<Item = &'a Event>,
) -> usize {
    let key = |change: &Change| (change.namespace.clone(), change.owner.clone(), change.version);
    let kept: HashMap<_, _> = events.map(|event| (key(&event.change), &event.change)).collect();
    for (_, _, change, _) in acknowledgements(log) {
        found.require(kept.get(&key(change)) == Some(&change), || format!("lost: {change:?}"));
    }
    acknowledgements(log).count()
}

fn no_request_took_effect_twice<'a>(
    found: &mut Findings,
    log: &[Entry],
    receipts: impl Iterator<Item = &'a Receipt>,
) {
    let mut done = HashSet::new();
    for (request, ..) in receipts {
        found.require(done.insert(request), || format!("the host did its part of {request} twice"));
    }

    let (mut applied, mut results) = (HashSet::new(), HashMap::new());
    for (request, is_replay, change, _) in acknowledgements(log) {
        found.require(is_replay || applied.insert(request), || {
            format!("{request} was applied twice")
        });
        found.require(*results.entry(request).or_insert(change) == change, || {
            format!("{request} had two results")
        });
        found.require(done.contains(request), || format!("the host's part of {request} was lost"));
    }
    for entry in log {
        if let Entry::RolledBack { request } = entry {
            found.require(!done.contains(request), || {
                format!("{request} was rolled back and took effect")
            });
        }
    }
}

fn readers_got_everything(
    found: &mut Findings,
    log: &[Entry],
    events: &[Event],
    mut rewarded: Vec<i64>,
) {
    let by_position: BTreeMap<_, _> =
        events.iter().map(|event| (i64::from(event.position), event)).collect();
    let mut delivered = BTreeSet::new();
    for entry in log {
        let (Entry::Delivered(event) | Entry::Read { event, .. }) = entry else { continue };
        let position = i64::from(event.position);
        found.require(by_position.get(&position) == Some(&event), || {
            format!("position {position} changed")
        });
        match entry {
            Entry::Read { after, .. } => {
                found.require(position == after + 1, || format!("a cache skipped to {position}"))
            }
            _ => drop(delivered.insert(position)),
        }
    }
    rewarded.sort_unstable();
    found.require(delivered.iter().eq(by_position.keys()), || {
        "the consumer missed a change".to_owned()
    });
    found.require(rewarded.iter().eq(by_position.keys()), || {
        "an effect did not happen exactly once".to_owned()
    });
}

/// Plays the outbox from the start, with one owner for each key at every step.
fn replay(found: &mut Findings, events: &[Event]) -> Names {
    let (mut names, mut versions, mut holders) = (Names::new(), HashMap::new(), HashMap::new());
    for Event { position, change, .. } in events {
        let version = versions.entry(&change.owner).or_insert(0);
        *version += 1;
        found.require(*version == i64::from(change.version), || {
            format!("position {position} is out of order")
        });

        holders.retain(|_, holder| *holder != &change.owner);
        names.remove(change.owner.as_str());
        if let Some(name) = &change.new_name {
            names.insert(change.owner.to_string(), name.clone());
            for key in keys(name) {
                let other = holders.insert(key, &change.owner);
                found.require(other.is_none(), || {
                    format!("at position {position}, {name} has two owners")
                });
            }
        }
    }
    names
}
