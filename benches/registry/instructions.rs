//! What a call costs PostgreSQL's backend, in instructions. It needs valgrind.

use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Integer;

use crate::cluster::Cluster;
use crate::measure::Work;
use crate::players::{self, Designs};
use crate::world::{NAMES, World};
use crate::{Result, sample};

type Case<'a> = &'a dyn Fn(&World) -> Designs<'_>;

/// Two sessions of these lengths have the same start, so their difference is that of the calls alone.
const CALLS: [u32; 2] = [50, 350];

pub fn report() -> Result {
    let cluster = &Cluster::start(&["fsync=off", "autovacuum=off", "shared_buffers=1GB"]);
    let world = &World::new(cluster, NAMES)?;
    players::prepare(world)?;
    world.database.connect().batch_execute("CREATE EXTENSION pg_prewarm")?;
    cluster.restart_under("valgrind --tool=callgrind --quiet");
    world.database.connect().batch_execute(
        "SELECT pg_prewarm(oid) FROM pg_class WHERE relkind IN ('r', 'i') AND NOT relisshared",
    )?;

    let cases: [(&str, Case<'_>); 7] = [
        ("check", &players::checks),
        ("rush", &players::rush),
        ("twin", &players::twin),
        ("hot", &players::hot),
        ("rename", &players::renames),
        ("create", &players::creations),
        ("reserve", &reservations),
    ];
    for (case, designs) in cases {
        for (who, work) in designs(world) {
            let [few, many] = CALLS.map(|calls| count(cluster, world, &work, calls));
            let each = (many? - few?) / u64::from(CALLS[1] - CALLS[0]);
            println!("{case:<14} {who:<16} {:>6} thousand instructions", each / 1000);
        }
    }
    Ok(())
}

/// A `1` after a letter has two readings, as `i` and as `l`.
fn reservations(world: &World) -> Designs<'_> {
    let reserve = move |conn: &mut PgConnection, client, ending| {
        let latin = sample::name(2 * fastrand::u64(world.size..1 << 30) + 1);
        world.names.reserve(conn, &world.any_subject(client), &format!("{latin}{ending}")).unwrap();
    };
    vec![
        ("plain", Box::new(move |conn, client| reserve(conn, client, "x"))),
        ("with a reading", Box::new(move |conn, client| reserve(conn, client, "1"))),
    ]
}

fn count(cluster: &Cluster, world: &World, work: Work<'_>, calls: u32) -> Result<u64> {
    let mut conn = world.database.connect();
    let backend: i32 = diesel::select(sql::<Integer>("pg_backend_pid()")).get_result(&mut conn)?;
    (0..calls).for_each(|call| work(&mut conn, (call % 32).into()));
    drop(conn);

    // The profile is written as the backend ends.
    let profile = cluster.folder().join(format!("callgrind.out.{backend}"));
    for _ in 0..600 {
        std::thread::sleep(Duration::from_millis(100));
        let text = std::fs::read_to_string(&profile).unwrap_or_default();
        if let Some(total) = text.lines().find_map(|line| line.strip_prefix("totals: ")) {
            return Ok(total.parse()?);
        }
    }
    Err("valgrind wrote no profile".into())
}
