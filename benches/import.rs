//! An import against a plain `COPY` of the same rows into equally indexed tables, with 1% of the rows
//! colliding, on a server of its own with `fsync` on. The import's time runs until all its changes
//! have their outbox positions, which the `COPY` does not give. Then a merge of two worlds with holds,
//! and a move of the imported names to another database.
//!
//! To run one round of the first, or the move alone, at any size:
//! `cargo bench --bench import -- copy 200000`, or `-- move 200000`.

#[path = "../tests/support/cluster.rs"]
mod cluster;
#[path = "../tests/support/database.rs"]
mod database;
#[path = "import/moving.rs"]
mod moving;
#[path = "../tests/support/sample.rs"]
mod sample;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, Utc};
use diesel::connection::SimpleConnection as _;
use diesel::pg::CopyFormat;
use diesel::prelude::*;
use name_registry::import::{Import, Row};
use name_registry::{
    Actor, Error, HoldLength, NamePolicy, Namespace, Owner, PgNameRegistry, RequestId, Rules,
    Subject,
};

use self::cluster::Cluster;
use self::database::TestDatabase;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 3;
const MILLION: u64 = 1_000_000;
const WORLD_SIZE: u64 = 100_000;
const HOLDS_IN_A_WORLD: u64 = 20_000;

diesel::table! {
    name_registry.owners (namespace, owner) {
        version -> BigInt, changed_at -> Timestamptz, state -> Text, needs_name -> Bool,
        namespace -> Text, owner -> Text, name -> Text, name_key -> Text, look_key -> Text,
    }
}
diesel::table! {
    name_registry.changes (namespace, owner, version) {
        version -> BigInt, changed_at -> Timestamptz, kind -> Text, needs_name -> Bool,
        namespace -> Text, owner -> Text, old_name -> Text, new_name -> Text, new_key -> Text,
    }
}

/// Every hundredth row has the name of an earlier one, in capitals.
fn name_in_host_table(id: u64) -> String {
    if id % 100 == 99 {
        sample::name(id - 51 + id / 100 % 2).to_uppercase()
    } else {
        sample::name(id)
    }
}

fn import(conn: &mut PgConnection, rows: u64) -> Result<()> {
    let (names, world) = (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
    let import = Import::new(&names, &world, "bench")?;
    import.plan_rows(
        conn,
        (0..rows).map(|id| Ok::<_, Error>(Row::new("character", id, name_in_host_table(id)))),
    )?;
    let summary = import.apply(conn, |_| {})?;
    assert_eq!((summary.done, summary.losers), (rows, rows / 100));
    // This numbers whatever the import has left without a position.
    assert_eq!(u64::try_from(i64::from(names.outbox_head(conn, &world)?))?, rows);
    Ok(())
}

/// The same names and history, with the collisions taken out beforehand.
fn plain_copy(conn: &mut PgConnection, rows: u64) -> Result<()> {
    let (policy, now) = (&NamePolicy::default(), DateTime::<Utc>::from(SystemTime::now()));
    let lines = |out: &mut dyn std::io::Write,
                 line: fn(&name_registry::Name) -> [&str; 3],
                 label: &str| {
        let mut out = std::io::BufWriter::with_capacity(1 << 16, out);
        for id in 0..rows {
            let name = policy.parse(&sample::name(id)).expect("sample names are valid");
            let [a, b, c] = line(&name);
            let line =
                format!("1\t{now}\t{label}\tf\tworld-1:character\tcharacter:{id}\t{a}\t{b}\t{c}\n");
            std::io::Write::write_all(&mut out, line.as_bytes()).expect("the server takes rows");
        }
        Ok::<_, diesel::result::Error>(())
    };

    diesel::copy_from(owners::table)
        .from_raw_data(owners::table, |out| {
            lines(out, |name| [name.display(), name.name_key(), name.look_key()], "current")
        })
        .with_format(CopyFormat::Text)
        .execute(conn)?;
    diesel::copy_from(changes::table)
        .from_raw_data(changes::table, |out| {
            lines(out, |name| [name.display(), name.display(), name.name_key()], "imported")
        })
        .with_format(CopyFormat::Text)
        .execute(conn)?;
    Ok(())
}

/// Returns how long the merge took, and the longest rename of a player in the target meanwhile.
fn merge(cluster: &Cluster) -> Result<(Duration, Duration)> {
    let database = TestDatabase::on(&cluster.url()).migrate();
    let conn = &mut database.connect();
    let hold = HoldLength::Exactly(Duration::from_secs(86_400));
    let names = &PgNameRegistry::new(Rules::default().with_rename_hold(hold))?;
    let [target, source] = ["world-1", "world-2"].map(|world| Namespace::new(world, "character"));
    let (target, source) = (&target?, &source?);
    let rename = |conn: &mut PgConnection, world, id: u64, to: u64| {
        let player = Subject::existing(world, &Actor::new(id)?, &Owner::new("character", id)?);
        names.claim(conn, &player, &sample::name(to), &RequestId::random()?)
    };

    // The worlds share one name in a hundred, which the target has and the source only holds.
    for (world, first) in [(target, 0), (source, WORLD_SIZE - WORLD_SIZE / 100)] {
        let import = Import::new(names, world, "fill")?;
        let ids = first..first + WORLD_SIZE;
        import.plan_rows(
            conn,
            ids.map(|id| Ok::<_, Error>(Row::new("character", id, sample::name(id)))),
        )?;
        import.apply(conn, |_| {})?;
        for id in first..first + HOLDS_IN_A_WORLD {
            let _ = rename(conn, world, id, 2 * WORLD_SIZE + id)?;
        }
    }
    conn.batch_execute("VACUUM ANALYZE")?;

    let merge = Import::new(names, target, "merge")?
        .merging(source, |owner| Owner::new(owner.kind(), format!("2-{}", owner.id())))?;
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let player = scope.spawn(|| {
            let (conn, mut longest) = (&mut database.connect(), Duration::ZERO);
            for id in
                (HOLDS_IN_A_WORLD..WORLD_SIZE / 2).take_while(|_| !is_done.load(Ordering::Relaxed))
            {
                let start = Instant::now();
                // A call that gives up counts for as long as it waited.
                let _ = rename(conn, target, id, 4 * WORLD_SIZE + id);
                longest = longest.max(start.elapsed());
                std::thread::sleep(Duration::from_millis(10));
            }
            longest
        });
        let start = Instant::now();
        let summary = merge.plan_merge(conn).and_then(|_| merge.apply(conn, |_| {}));
        let took = start.elapsed();
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(summary?.ended_holds, WORLD_SIZE / 100);
        Ok((took, player.join().expect("the player does not panic")))
    })
}

fn time(
    cluster: &Cluster,
    rows: u64,
    load: fn(&mut PgConnection, u64) -> Result<()>,
) -> Result<Duration> {
    let database = TestDatabase::on(&cluster.url()).migrate();
    let conn = &mut database.connect();
    conn.batch_execute("CHECKPOINT")?;
    let start = Instant::now();
    load(conn, rows)?;
    Ok(start.elapsed())
}

fn median(times: impl IntoIterator<Item = Duration>) -> f64 {
    let mut times = Vec::from_iter(times);
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64()
}

/// In kB. Only Linux reports it.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim_end_matches("kB").trim().parse().ok()
}

fn import_against_copy(cluster: &Cluster, rows: u64) -> Result<()> {
    let (import, copy) = (time(cluster, rows, import)?, time(cluster, rows, plain_copy)?);
    let ratio = import.div_duration_f64(copy);
    println!("{rows} rows: import {import:.1?}, plain COPY {copy:.1?}, {ratio:.2} times as long");
    Ok(())
}

fn import_and_merge(cluster: &Cluster) -> Result<()> {
    let mut times: [Vec<Duration>; 3] = Default::default();
    for _ in 0..ROUNDS {
        times[0].push(time(cluster, 100_000, import)?);
        times[1].push(time(cluster, MILLION, import)?);
        times[2].push(time(cluster, MILLION, plain_copy)?);
    }
    let [small, large, copy] = times.map(median);

    println!("Medians of {ROUNDS} rounds");
    println!("whole import,     100,000 rows  {small:>5.1} s");
    println!("whole import,   1,000,000 rows  {large:>5.1} s  {:.1} times as long", large / small);
    println!(
        "plain COPY,     1,000,000 rows  {copy:>5.1} s  the import takes {:.2} times this",
        large / copy
    );

    if let Some(peak) = peak_memory() {
        println!("the client's peak memory  {peak} kB");
    }

    let (took, longest) = merge(cluster)?;
    println!("merging two worlds with holds, once  {took:.1?}; the longest rename {longest:.0?}");
    Ok(())
}

fn main() -> Result<()> {
    let asked: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let start = || Cluster::start(&["fsync=on", "shared_buffers=2GB", "max_wal_size=8GB"]);
    match asked.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => {
            let cluster = &start();
            import_and_merge(cluster)?;
            moving::compare(cluster, MILLION)
        }
        ["copy"] => import_against_copy(&start(), MILLION),
        ["copy", rows] => import_against_copy(&start(), rows.parse()?),
        ["move"] => moving::compare(&start(), MILLION),
        ["move", names] => moving::compare(&start(), names.parse()?),
        _ => Err("give no argument, or `copy` or `move` and perhaps a number of names".into()),
    }
}
