//! Losing a primary, and promoting its streaming standby.

use std::time::Duration;

use name_registry::import::{Row, drift};
use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::regions::{Admission, World, WorldId};

use crate::database::connect;
use crate::game::*;
use crate::replicated::Replicated;

/// Creates a character in the registry and in the host's table, in one transaction.
fn create(conn: &mut PgConnection, id: i64, name: &str) -> Result<()> {
    conn.batch_execute("CREATE TABLE IF NOT EXISTS characters (id bigint, name text)")?;
    conn.transaction(|conn| {
        let newcomer = Subject::creation(&world(1), &account(id), &character(id));
        let _ = PgNameRegistry::default().claim(conn, &newcomer, name, &RequestId::new(id)?)?;
        Ok(conn.batch_execute(&format!("INSERT INTO characters VALUES ({id}, '{name}')"))?)
    })
}

fn names_in(conn: &mut PgConnection, table: &str) -> String {
    text(conn, &format!("SELECT string_agg(name, ' ' ORDER BY name) FROM {table}"))
}

#[test]
fn a_call_to_a_database_that_is_gone_is_a_lost_connection_and_a_crash_loses_nothing() {
    let pair = Replicated::asynchronously();
    let conn = &mut pair.connect();
    create(conn, 1, "Arin").unwrap();

    pair.primary.crash();
    assert_eq!(code(create(conn, 2, "Mira")), "connection_lost");
    pair.primary.resume();
    assert_eq!(code(create(&mut pair.connect(), 1, "Arin")), "already_created");
}

#[test]
fn a_synchronous_standby_has_every_name_token_request_and_position() {
    let (names, pair) = (PgNameRegistry::default(), Replicated::synchronously());
    let conn = &mut pair.connect();
    let chat = &Consumer::new(&world(1), &ConsumerId::new("chat").unwrap());
    let player = &Subject::existing(&world(1), &account(1), &character(1));
    names.subscribe(conn, chat, Start::Oldest).unwrap();
    create(conn, 1, "Arin").unwrap();
    let batch = names.poll(conn, chat).unwrap().unwrap();
    names.acknowledge(conn, &batch).unwrap();
    let token = names.reserve(conn, player, "Mira").unwrap().token;

    pair.stop_standby();
    let conn = &mut pair.fail_over();
    assert_eq!(code(create(conn, 1, "Arin")), "already_created");
    assert_eq!([code(create(conn, 2, "Arin")), code(create(conn, 2, "Mira"))], ["taken"; 2]);
    assert!(names.commit(conn, player, &token, &request()).unwrap().is_applied());
    let next = names.poll(conn, chat).unwrap().unwrap();
    assert_eq!(next.events().iter().map(|event| event.position).collect::<Vec<_>>(), [2.into()]);
}

#[test]
fn an_asynchronous_standby_loses_names_together_with_the_hosts_rows() {
    let (names, pair) = (PgNameRegistry::default(), Replicated::asynchronously());
    let conn = &mut pair.connect();
    create(conn, 1, "Arin").unwrap();
    pair.catch_up();
    pair.stop_standby();
    create(conn, 2, "Mira").unwrap();
    create(conn, 3, "Nova").unwrap();
    let position = names.outbox_head(conn, &world(1)).unwrap();

    let conn = &mut pair.fail_over();
    create(conn, 4, "Mira").unwrap();
    assert_eq!(code(create(conn, 2, "Mira")), "taken");
    assert_eq!(names_in(conn, "characters"), "Arin Mira");
    assert_eq!(names_in(conn, "name_registry.current_names"), "Arin Mira");
    assert_eq!(code(names.read_events(conn, &world(1), position, 9)), "outbox_gap");
    assert_eq!(names.audit(conn, &world(1)).unwrap().violations, []);
}

fn admit(authority: &mut PgConnection, seoul: &mut PgConnection, id: i64, name: &str) -> Admission {
    let names = PgNameRegistry::default();
    let newcomer = Subject::creation(&world(1), &account(id), &character(id));
    let token = names.reserve(authority, &newcomer, name).unwrap().token;
    let target = World::new(&WorldId::new("seoul").unwrap()).with_grace(Duration::from_millis(1));
    let prepared = names.prepare(authority, &newcomer, &token, &target, &request()).unwrap();
    names.admit(seoul, &prepared.into_inner()).unwrap().into_inner()
}

#[test]
fn an_authority_and_a_world_that_both_fail_over_synchronously_settle_their_claims() {
    let names = PgNameRegistry::default();
    let (authority, seoul) = (Replicated::synchronously(), Replicated::synchronously());
    let _unconfirmed = admit(&mut authority.connect(), &mut seoul.connect(), 1, "Arin");

    let stale = &mut seoul.connect();
    authority.stop_standby();
    seoul.stop_standby();
    let (authority, seoul) = (&mut authority.fail_over(), &mut seoul.fail_over());
    let mut reconcile = |seoul: &mut PgConnection| {
        let report = names.reconcile(authority, &world(1), |claim| names.revoke(seoul, &claim));
        report.map(|report| (report.confirmed, report.waiting.len())).unwrap()
    };
    assert_eq!(reconcile(stale), (0, 1));
    assert_eq!(reconcile(seoul), (1, 0));
    assert_eq!(names.lookup(authority, &world(1), "Arin").unwrap().unwrap().owner, character(1));
}

#[test]
fn an_authority_that_loses_commits_says_so_and_drift_finds_the_damage() {
    let (names, authority, seoul) =
        (PgNameRegistry::default(), Replicated::asynchronously(), Game::new());
    authority.stop_standby();
    let admission = admit(&mut authority.connect(), &mut seoul.conn(), 1, "Arin");

    let conn = &mut authority.fail_over();
    assert_eq!(code(names.confirm(conn, &admission)), "unknown_prepared_claim");
    assert!(names.check(conn, &world(1), "Arin").unwrap().is_available());
    let in_seoul = [Ok::<_, Error>(Row::new("character", 1, "Arin"))];
    assert_eq!(drift(&names, conn, &world(1), in_seoul).unwrap().total, 1);
}

#[test]
fn a_standby_gives_the_head_and_the_changes_that_have_positions() {
    let (names, pair) = (PgNameRegistry::default(), Replicated::asynchronously());
    let (primary, standby) = (&mut pair.connect(), &mut connect(&pair.standby.url()));
    create(primary, 1, "Arin").unwrap();
    let head = names.outbox_head(primary, &world(1)).unwrap();
    pair.catch_up();
    assert_eq!(names.read_events(standby, &world(1), head, 9).unwrap(), []);

    create(primary, 2, "Mira").unwrap();
    pair.catch_up();
    assert_eq!(names.outbox_head(standby, &world(1)).unwrap(), head);
    assert_eq!(names.read_events(standby, &world(1), Position::START, 9).unwrap().len(), 1);
    // Rather than seem to be up to date.
    assert_eq!(code(names.read_events(standby, &world(1), head, 9)), "read_only");

    let (here, owner) = (&world(1), &character(1));
    assert!(names.name_of(standby, here, owner).unwrap().is_some());
    assert_eq!(names.history(standby, here, owner, Page::first(9)).unwrap().len(), 1);
    assert_eq!(names.name_history(standby, here, "Arin", Page::first(9)).unwrap().len(), 1);
    assert_eq!(names.suggest(standby, here, "Arin", 2).unwrap().len(), 2);
    assert_eq!(names.export_owner(standby, here, owner).unwrap().changes.len(), 1);
    assert_eq!(names.audit(standby, here).unwrap().names, 2);
    assert_eq!(names.overdue(standby, here, Page::first(9)).unwrap(), []);
    names.explain(standby, here, "Arin").unwrap();
}
