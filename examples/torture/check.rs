//! Gathering what the databases ended with, and running every check on it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::SystemTime;

use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Array, Text};
use name_registry::outbox::{Event, Position};
use name_registry::{Change, ChangeKind, Namespace};

use crate::cache::NameCache;
use crate::game::{Database, Game, characters, open_side, receipts, residents, rewards, side};
use crate::inquest::{Inquest, Names, Step, step};
use crate::log::Entry;
use crate::{Result, check_worlds, mover};

pub struct Verdict {
    pub violations: Vec<String>,
    pub counts: String,
}

pub fn everything(
    game: &Game,
    log: &[Entry],
    outages: &[Range<SystemTime>],
    caches: &[NameCache],
) -> Result<Verdict> {
    let authority = &mut game.connect(Database::Authority)?;
    let (roaming_database, _) = mover::read_plan(authority)?;
    let database_of = |namespace: &Namespace| {
        game.connect(if *namespace == game.roaming {
            roaming_database
        } else {
            Database::Authority
        })
    };
    let mut outboxes = BTreeMap::new();
    let sides = (1..=open_side(authority)?).map(side).collect::<name_registry::Result<Vec<_>>>()?;
    let lasting = [&game.home, &game.global, &game.tagged, &game.fixed, &game.roaming];
    for namespace in lasting.into_iter().chain(&sides) {
        let outbox = whole_outbox(game, &mut database_of(namespace)?, namespace)?;
        outboxes.insert(namespace.clone(), outbox);
    }
    let showings = check_worlds::read_showings(game)?;
    let changes = outboxes.values().flatten().map(|event| &event.change);
    let arrivals = changes.clone().filter(|change| is_arrival(change));
    let mut inquest = Inquest {
        log,
        outboxes: &outboxes,
        changes: changes.map(|change| (step(change), change)).collect(),
        receipts: game.load_everywhere(read_receipts)?,
        arrivals: arrivals.map(|change| (&change.namespace, &change.owner)).collect(),
        violations: [
            check_worlds::each_traveller_is_in_one_database(game)?,
            game.load_everywhere(requests_that_escaped_erasure)?,
            check_worlds::one_database_took_writes_at_a_time(log),
            check_worlds::no_name_was_shown_twice(&showings),
            check_worlds::worlds_showed_every_change_in_order(&showings, &outboxes[&game.global]),
        ]
        .concat(),
    };

    let tenures = inquest.no_name_had_two_owners(&game.global);
    let acknowledged = inquest.no_acknowledged_change_was_lost();
    inquest.each_request_took_effect_once(&game.global);
    inquest.no_blocked_name_was_taken();
    inquest.readers_got_everything(
        &game.home,
        rewards::table.select(rewards::position).load(authority)?,
    );

    for namespace in outboxes.keys() {
        let conn = &mut database_of(namespace)?;
        let mut registered = NameCache::at_head(&game.names, conn, namespace)?;
        registered.load(conn)?;
        let mut copies = vec![("the outbox", inquest.replay(namespace))];
        let caches = caches.iter().filter(|cache| cache.namespace == *namespace);
        copies.extend(caches.map(|cache| ("a cache", cache.names.clone())));
        if *namespace == game.global {
            let rows = game.load_everywhere(|conn| characters::table.load(conn))?;
            copies.push(("the host", parse_owners(rows)?));
        } else if [&game.fixed, &game.roaming].contains(&namespace) {
            let rows = residents::table.select((residents::owner, residents::name)).load(conn)?;
            copies.push(("the host", parse_owners(rows)?));
        }
        for (keeper, names) in copies {
            inquest.require(names == registered.names, || {
                format!("{namespace}: {keeper} has {names:?}, not {:?}", registered.names)
            });
        }
        let audit = game.names.audit(conn, namespace)?;
        inquest.violations.extend(audit.violations.iter().map(|broken| format!("{broken:?}")));
    }

    let answers = inquest.every_answer_was_proper(outages);
    let kinds = inquest.enough_has_happened(game, &answers, outages.len());
    let count_of = |namespace| outboxes[namespace].len();
    let counts = format!(
        "answers: {answers:?}\nchanges: {kinds:?}\n\
         of which: {} global, {} in the fixed world, {} in the roaming one\n\
         checked: {acknowledged} acknowledgements, {tenures} tenures and {} caches\noperations: {}",
        count_of(&game.global),
        count_of(&game.fixed),
        count_of(&game.roaming),
        caches.len(),
        answers.values().sum::<u64>(),
    );
    Ok(Verdict { violations: inquest.violations, counts })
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

fn read_receipts(conn: &mut PgConnection) -> QueryResult<Vec<(String, Step)>> {
    let step = (receipts::namespace, receipts::owner, receipts::version);
    receipts::table.select((receipts::request, step)).load(conn)
}

fn parse_owners(rows: Vec<(String, String)>) -> Result<Names> {
    rows.into_iter().map(|(owner, name)| Ok((owner.parse()?, name))).collect()
}

fn is_arrival(change: &Change) -> bool {
    matches!(change.kind, ChangeKind::Imported | ChangeKind::Merged)
}

/// A request that a merge has carried has a copy of its change, with the names in it.
fn requests_that_escaped_erasure(conn: &mut PgConnection) -> QueryResult<Vec<String>> {
    let escaped = "ARRAY(
        SELECT format('the request %s in %s outlived the erasure of %s', r.request_id, r.namespace, o.owner)
        FROM name_registry.requests AS r, LATERAL (VALUES (r.namespace, r.owner), ((r.carried).namespace, (r.carried).owner)) AS ids
        JOIN name_registry.owners AS o ON (o.namespace, o.owner) = (ids.column1, ids.column2)
        WHERE o.state = 'erased' AND r.fingerprint IS NOT NULL
    )";
    diesel::select(sql::<Array<Text>>(escaped)).get_result(conn)
}
