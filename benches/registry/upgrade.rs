//! Upgrading a big database of 0.1.0 while servers of both releases rename.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use diesel::sql_types::Text;
use name_registry::{
    Actor, Error, NameRegistry as _, Namespace, Owner, PgNameRegistry, Subject, schema,
};

use crate::cluster::Cluster;
use crate::database::TestDatabase;
use crate::world::request;

const NAMES: u64 = 1_000_000;
const CLIENTS_OF_EACH: u64 = 4;
const A_WHILE: Duration = Duration::from_secs(3);

const INSTALL: &str = include_str!("../../tests/fixtures/install-1.sql");

/// Each owner has its history and the record of a request.
fn fill() -> String {
    let (world, each) = (
        "'world-1:character'",
        format!("FROM generate_series(0, {NAMES}) AS n, md5(n::text) AS key"),
    );
    format!(
        "SELECT name_registry.ensure_namespace({world}, 'u16/r1/nfkc/fold/sep/look');
         INSERT INTO name_registry.owners SELECT 1, now(), NULL, 'current', false, {world}, 'character:' || n, key, key, key {each};
         INSERT INTO name_registry.changes (version, changed_at, kind, needs_name, namespace, owner, new_name, new_key, actor)
             SELECT 1, now(), 'created', false, {world}, 'character:' || n, key, key, n {each};
         INSERT INTO name_registry.requests (ends_at, version, part, namespace, actor, request_id, fingerprint, owner)
             SELECT now() + interval '7 days', 1, 0, {world}, n, key, sha256(key::bytea), 'character:' || n {each};"
    )
}

/// `claim`, as 0.1.0 sends it.
const OLD_CLAIM: &str = "SELECT WHERE (name_registry.claim_name(
    'world-1:character', ROW('u16/r1/nfkc/fold/sep/look', NULL, NULL, false)::name_registry.rules,
    ROW($1, 'character:' || $1, NULL, NULL)::name_registry.subject,
    ROW($2, 0, sha256($2::bytea), '7 days')::name_registry.request, ROW($2, $2, $2, 'exact')::name_registry.wanted
)).outcome = 'applied'";

fn rename_as_old_server(conn: &mut PgConnection, id: u64, name: &str) {
    let claim = diesel::sql_query(OLD_CLAIM).bind::<Text, _>(id.to_string()).bind::<Text, _>(name);
    assert_eq!(claim.execute(conn), Ok(1));
}

fn rename_as_new_server(conn: &mut PgConnection, id: u64, name: &str) {
    let (world, owner) =
        (Namespace::new("world-1", "character").unwrap(), Owner::new("character", id).unwrap());
    let subject = Subject::existing(&world, &Actor::new(id).unwrap(), &owner);
    assert!(
        PgNameRegistry::default().claim(conn, &subject, name, &request()).unwrap().is_applied()
    );
}

pub fn report(cluster: &Cluster) -> Result<(), Error> {
    let database = &TestDatabase::on(&cluster.url());
    for step in [INSTALL, &fill(), "VACUUM ANALYZE", "CHECKPOINT"] {
        database.connect().batch_execute(step)?;
    }

    let is_over = &AtomicBool::new(false);
    let play = |conn: &mut PgConnection, rename: fn(&mut PgConnection, u64, &str)| {
        let mut times = Vec::new();
        while !is_over.load(Ordering::Relaxed) {
            let start = Instant::now();
            rename(conn, fastrand::u64(..NAMES), &format!("n{}", fastrand::u64(..)));
            times.push(start.elapsed());
        }
        times
    };
    let times = std::thread::scope(|scope| {
        let old: Vec<_> = (0..CLIENTS_OF_EACH)
            .map(|_| scope.spawn(|| play(&mut database.connect(), rename_as_old_server)))
            .collect();
        std::thread::sleep(A_WHILE);
        let start_a_new_server = || {
            let conn = &mut database.connect();
            schema::migrate(conn).unwrap();
            play(conn, rename_as_new_server)
        };
        let new: Vec<_> = (0..CLIENTS_OF_EACH).map(|_| scope.spawn(start_a_new_server)).collect();
        std::thread::sleep(2 * A_WHILE);
        is_over.store(true, Ordering::Relaxed);
        [old, new].map(|clients| {
            clients.into_iter().flat_map(|client| client.join().unwrap()).collect::<Vec<_>>()
        })
    });

    for (release, times) in ["0.1.0", "this release"].iter().zip(times) {
        let longest = times.iter().max().expect("both releases have renamed");
        println!(
            "{:<14} {release:<16} {} renames, of which the longest took {longest:.1?}",
            "upgrade",
            times.len()
        );
    }
    Ok(())
}
