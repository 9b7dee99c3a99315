//! Upgrading a big database of 0.2.0, and for how long that keeps its servers' calls waiting.

use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use diesel::sql_types::Text;
use name_registry::{Error, schema};

use crate::cluster::Cluster;
use crate::database::TestDatabase;

const NAMES: u64 = 10_000_000;
const HOLDS: u64 = 100_000;
const CLIENTS: u64 = 4;

const INSTALL: &str = include_str!("../../tests/fixtures/install-2.sql");

/// Each owner has its history. One in ten has a request on record, and one in a hundred has lost
/// its name, which is held for it.
fn fill() -> [String; 4] {
    let world = "'world-1:character'";
    let each = |count| {
        format!("FROM generate_series(1, {count}) AS n, concat('name', 100000000 + n) AS key")
    };
    let (names, holds) = (each(NAMES), each(HOLDS));
    [
        format!(
            "SELECT name_registry.r2_ensure_namespace({world}, 'u16/r1/nfkc/fold/sep/look');
             INSERT INTO name_registry.owners
             SELECT 1, now(), NULL, 'current', n <= {HOLDS}, {world}, 'character:' || 100000000 + n, key, key, key {names}"
        ),
        format!(
            "INSERT INTO name_registry.changes (version, changed_at, position, kind, needs_name, namespace, owner, old_name, old_key, new_name, new_key)
             SELECT 1, now(), n, CASE WHEN n <= {HOLDS} THEN 'displaced'::name_registry.change_kind ELSE 'created' END, n <= {HOLDS},
                    {world}, 'character:' || 100000000 + n, CASE WHEN n <= {HOLDS} THEN 'old' || key END,
                    CASE WHEN n <= {HOLDS} THEN 'old' || key END, key, key {names};
             UPDATE name_registry.namespaces SET last_position = {NAMES}"
        ),
        format!(
            "INSERT INTO name_registry.requests (ends_at, version, part, namespace, actor, request_id, fingerprint, owner)
             SELECT now() + interval '7 days', 1, 0, {world}, n, key, sha256(key::bytea), 'character:' || 100000000 + n {}",
            each(NAMES / 10)
        ),
        format!(
            "INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, owner, ends_at, world)
             SELECT {world}, 'former', 'old' || key, 'old' || key, 'old' || key, '', 'character:' || 100000000 + n,
                    now() + interval '30 days', '' {holds}"
        ),
    ]
}

const OLD_CLAIM: &str = "SELECT name_registry.claim_name(
    'world-1:character', ROW('u16/r1/nfkc/fold/sep/look', NULL, NULL, false)::name_registry.rules,
    ROW($1, 'character:' || $1, NULL, NULL)::name_registry.subject,
    ROW($2, 0, sha256($2::bytea), '7 days')::name_registry.request, ROW($2, $2, $2, 'exact')::name_registry.wanted,
    p_wait => 60000
)";

/// Renames until the upgrade has taken its routines away. Returns the longest call, the last included.
fn play_as_old_server(conn: &mut PgConnection) -> Duration {
    let mut longest = Duration::ZERO;
    loop {
        let (id, name) =
            (100_000_000 + fastrand::u64(HOLDS + 1..NAMES), format!("n{}", fastrand::u64(..)));
        let start = Instant::now();
        let result = diesel::sql_query(OLD_CLAIM)
            .bind::<Text, _>(id.to_string())
            .bind::<Text, _>(name)
            .execute(conn);
        longest = longest.max(start.elapsed());
        if result.is_err() {
            return longest;
        }
    }
}

pub fn report() -> Result<(), Error> {
    let cluster = Cluster::start(&["shared_buffers=2GB", "max_wal_size=8GB"]);
    let database = &TestDatabase::on(&cluster.url());
    let conn = &mut database.connect();
    conn.batch_execute(INSTALL)?;
    for step in fill().iter().map(String::as_str).chain(["VACUUM ANALYZE", "CHECKPOINT"]) {
        conn.batch_execute(step)?;
    }

    std::thread::scope(|scope| {
        let servers: Vec<_> = (0..CLIENTS)
            .map(|_| scope.spawn(|| play_as_old_server(&mut database.connect())))
            .collect();
        std::thread::sleep(Duration::from_secs(3));
        let start = Instant::now();
        let upgraded = schema::migrate(conn).map(|()| start.elapsed());
        if upgraded.is_err() {
            cluster.crash();
        }
        let longest =
            servers.into_iter().map(|server| server.join().unwrap()).max().unwrap_or_default();
        println!(
            "{:<14} takes {:.1?}, and the longest call waits for {longest:.1?}",
            "upgrade", upgraded?
        );
        Ok(())
    })
}
