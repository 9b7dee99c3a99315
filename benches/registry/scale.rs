//! More names than the server has buffers for, beside few.

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Double};
use name_registry::Error;

use crate::cluster::Cluster;
use crate::measure::{Contender, Work, alternate, print_row};
use crate::search;
use crate::world::{NAMES, World};

const MANY_NAMES: u64 = 10_000_000;
const CALLS_COUNTED: u32 = 2000;

type Call = fn(&World, &mut PgConnection);

fn restart_with_buffers(cluster: &Cluster, size: &str) -> QueryResult<()> {
    let conn = &mut crate::database::connect(&cluster.url());
    conn.batch_execute(&format!("ALTER SYSTEM SET shared_buffers = '{size}'"))?;
    conn.batch_execute("CHECKPOINT")?;
    cluster.crash();
    cluster.resume();
    Ok(())
}

pub fn report() -> Result<(), Error> {
    let cluster = &Cluster::start(&["fsync=on", "max_wal_size=8GB"]);
    // Only so that filling it takes less time.
    restart_with_buffers(cluster, "4GB")?;
    let worlds = [World::new(cluster, NAMES)?, World::new(cluster, MANY_NAMES)?];
    restart_with_buffers(cluster, "256MB")?;

    let calls: [(_, Call); 3] = [
        ("scale: rename", |world, conn| world.rename(conn, 0)),
        ("scale: lookup", World::lookup),
        ("scale: search", search::in_either_script),
    ];
    for (case, call) in calls {
        let [few, many] = &worlds;
        let works: [Work<'_>; 2] = [&|conn, _| call(few, conn), &|conn, _| call(many, conn)];
        let urls = worlds.each_ref().map(|world| world.database.url());
        let figures =
            alternate(1, [0, 1].map(|index| Contender { url: &urls[index], work: works[index] }));
        for (world, figures) in worlds.iter().zip(&figures) {
            let (used, read) = pages_for_each(world, call)?;
            let note = format!("{used:.1} pages used, {read:.2} read from outside the buffers");
            print_row(case, &format!("{} names", world.size), figures, &note);
        }
    }

    let sizes = sql::<(BigInt, BigInt)>(
        "pg_total_relation_size('name_registry.owners') >> 20, pg_total_relation_size('name_registry.changes') >> 20",
    );
    let (names, history): (i64, i64) =
        diesel::select(sizes).get_result(&mut worlds[1].database.connect())?;
    println!("{MANY_NAMES} names take {names} MB, and their history {history} MB.");
    Ok(())
}

/// The pages that a call uses, and those of them that were not in the buffers, once those are warm.
fn pages_for_each(world: &World, call: Call) -> QueryResult<(f64, f64)> {
    let conn = &mut world.database.connect();
    let mut after_calls = || {
        (0..CALLS_COUNTED).for_each(|_| call(world, conn));
        conn.batch_execute("SELECT pg_stat_force_next_flush()")?;
        let counts = "(blks_hit + blks_read)::float8, blks_read::float8 FROM pg_stat_database WHERE datname = current_database()";
        diesel::select(sql::<(Double, Double)>(counts)).get_result::<(f64, f64)>(conn)
    };
    let (before, after) = (after_calls()?, after_calls()?);
    let calls = f64::from(CALLS_COUNTED);
    Ok(((after.0 - before.0) / calls, (after.1 - before.1) / calls))
}
