//! The next rolling upgrade. Unit tests are built as the next revision, so `crate` is a later
//! release here, and `name_registry` is today's.

#[path = "../../tests/support/database.rs"]
mod database;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use diesel::PgConnection;

use self::database::TestDatabase;

/// Reserves one of a few names for a player's character, and commits it. Returns whether it got the name.
macro_rules! rename_with {
    ($release:ident) => {
        |conn: &mut PgConnection, player: u32| {
            use $release::{Actor, Namespace, Owner, PgNameRegistry, RequestId, Subject};

            let (names, world) =
                (PgNameRegistry::default(), Namespace::new("world", "character").unwrap());
            let owner = Owner::new("character", player).unwrap();
            let is_known = names.name_of(conn, &world, &owner).unwrap().is_some();
            let subject = if is_known { Subject::existing } else { Subject::creation };
            let subject = subject(&world, &Actor::new(player).unwrap(), &owner);

            let name =
                ["BOB", "B0B", "Arin", "ARIN", "Mira", "별", "달", "해"][fastrand::usize(..8)];
            let request = RequestId::new(fastrand::u64(..)).unwrap();
            let result = names
                .reserve(conn, &subject, name)
                .and_then(|it| names.commit(conn, &subject, &it.token, &request));
            assert!(
                result.as_ref().err().is_none_or(|error| error.refusal().is_some()),
                "{result:?}"
            );
            result.is_ok()
        }
    };
}

#[test]
fn a_later_revision_is_installed_beside_this_one_under_traffic_from_both() {
    let database = TestDatabase::migrated();
    let (renames, is_over) = ([AtomicU32::new(0), AtomicU32::new(0)], AtomicBool::new(false));
    let play = |release: usize, player, rename: fn(&mut PgConnection, u32) -> bool| {
        let conn = &mut database.connect();
        while !is_over.load(SeqCst) {
            renames[release].fetch_add(rename(conn, player).into(), SeqCst);
        }
    };
    let goes_on = |release: usize| {
        let (from, start) = (renames[release].load(SeqCst), Instant::now());
        while renames[release].load(SeqCst) < from + 30 && start.elapsed() < Duration::from_secs(30)
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        renames[release].load(SeqCst) >= from + 30
    };

    let progress = std::thread::scope(|scope| {
        let play = &play;
        for player in [1, 2] {
            scope.spawn(move || play(0, player, rename_with!(name_registry)));
        }
        let before = goes_on(0);
        for player in [3, 4] {
            let conn = &mut database.connect();
            let is_missing = crate::schema::verify(conn).is_err();
            if crate::schema::migrate(conn).is_ok() && is_missing == (player == 3) {
                scope.spawn(move || play(1, player, rename_with!(crate)));
            }
        }
        // A server of today's release that starts again leaves the later routines alone.
        let restarts = name_registry::schema::migrate(&mut database.connect()).is_ok();
        let progress = [before, restarts, goes_on(0), goes_on(1)];
        is_over.store(true, SeqCst);
        progress
    });
    assert_eq!(progress, [true; 4]);

    let (conn, world) = (&mut database.connect(), "world:character".parse().unwrap());
    let events = crate::PgNameRegistry::default().outbox_head(conn, &world).unwrap();
    assert_eq!(i64::from(events), renames.iter().map(|count| i64::from(count.load(SeqCst))).sum());
    assert_eq!(crate::PgNameRegistry::default().audit(conn, &world).unwrap().violations, []);
}

#[test]
fn a_release_that_is_still_served_installs_its_routines_in_a_later_database() {
    let database = TestDatabase::empty();
    let conn = &mut database.connect();
    crate::schema::migrate(conn).unwrap();
    name_registry::schema::migrate(conn).unwrap();
    crate::schema::verify(conn).unwrap();
    assert!(rename_with!(name_registry)(conn, 1));
}
