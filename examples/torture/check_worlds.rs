//! The checks that span databases: of global names, of transfers and of moves. Each returns its
//! violations.

use std::collections::{BTreeMap, HashMap};
use std::time::SystemTime;

use diesel::prelude::*;
use name_registry::outbox::Event;
use name_registry::schema::current_names;

use crate::game::{Database, Game, residents, showings};
use crate::inquest::keys;
use crate::log::Entry;
use crate::{Result, traveller};

/// Since when a world showed which owner under which name.
type Showing = (SystemTime, String, String);

/// Those of both worlds, oldest first.
pub fn read_showings(game: &Game) -> Result<Vec<Showing>> {
    let mut all: Vec<Showing> = game.load_everywhere(|conn| showings::table.load(conn))?;
    all.sort();
    Ok(all)
}

pub fn no_name_was_shown_twice(showings: &[Showing]) -> Vec<String> {
    let (mut shown, mut violations) = (HashMap::new(), Vec::new());
    for (_, owner, name) in showings {
        shown.remove(owner);
        // In a swap, an owner can step aside to no name.
        if name.is_empty() {
            continue;
        }
        let wanted = keys(name);
        let rivals =
            shown.iter().filter(|(_, borne)| wanted.iter().zip(*borne).any(|(a, b)| a == b));
        violations.extend(
            rivals
                .map(|(rival, _)| format!("worlds showed {name} for {owner} and {rival} at once")),
        );
        shown.insert(owner, wanted);
    }
    violations
}

pub fn worlds_showed_every_change_in_order(showings: &[Showing], outbox: &[Event]) -> Vec<String> {
    let shown = names_by_owner(showings.iter().map(|(_, owner, name)| (&**owner, &**name)));
    let given = names_by_owner(
        outbox.iter().map(|event| (event.change.owner.as_str(), event.change.name())),
    );
    (given.iter())
        .filter(|(owner, names)| shown.get(*owner) != Some(names))
        .map(|(owner, names)| {
            format!("{owner} was named {names:?} and shown as {:?}", shown.get(owner))
        })
        .collect()
}

fn names_by_owner<'a>(
    steps: impl Iterator<Item = (&'a str, &'a str)>,
) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    steps.for_each(|(owner, name)| names.entry(owner).or_default().push(name));
    // A change that keeps the name makes no notice.
    names.values_mut().for_each(Vec::dedup);
    names
}

/// Looks in every database, so that what a move left behind counts too.
pub fn each_traveller_is_in_one_database(game: &Game) -> Result<Vec<String>> {
    let worlds = [game.fixed.as_str(), game.roaming.as_str()];
    let in_worlds = current_names::table.filter(current_names::namespace.eq_any(worlds));
    let registered =
        game.load_everywhere(|conn| in_worlds.clone().select(current_names::owner).load(conn))?;
    let hosted =
        game.load_everywhere(|conn| residents::table.select(residents::owner).load(conn))?;

    let mut violations = Vec::new();
    for number in 0..traveller::OWNERS {
        let owner = traveller::owner(number)?;
        for (keeper, owners) in [("the registry", &registered), ("the host", &hosted)] {
            let count = owners.iter().filter(|it: &&String| *it == owner.as_str()).count();
            violations
                .extend((count != 1).then(|| format!("{keeper} has {owner} in {count} databases")));
        }
    }
    Ok(violations)
}

/// The mover logs an opening before it asks for it and a pause after it, so a write that falls
/// outside those times surely went to a database that should have refused it.
pub fn one_database_took_writes_at_a_time(log: &[Entry]) -> Vec<String> {
    let mut openings = BTreeMap::new();
    for entry in log {
        if let Entry::OpenIn { database, at } = entry {
            openings.insert(at, *database);
        }
    }
    let stray_write = |entry: &Entry| {
        let Entry::WrittenIn { database, at } = entry else { return None };
        let open = openings.range::<&SystemTime, _>(..at).next_back();
        let open = open.map_or(Some(Database::East), |(_, open)| *open);
        (open != Some(*database))
            .then(|| format!("{database:?} took a write while the world was open in {open:?}"))
    };
    log.iter().filter_map(stray_write).collect()
}
