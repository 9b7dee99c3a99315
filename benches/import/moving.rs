//! A move to another database against `pg_dump` of the same rows, piped into `psql`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Text;
use name_registry::worlds::{Move, WorldId};
use name_registry::{Error, Namespace, PgNameRegistry};

use crate::cluster::Cluster;
use crate::database::{TestDatabase, scratch_name};
use crate::{ROUNDS, Result, import, median, peak_memory};

/// A move does not copy these.
const TABLES_THAT_STAY: &str = "name_registry.(ledger|gates|locks|write_gates|write_locks|moves)";

/// The times are from the start of the move.
struct Moved {
    copied: Duration,
    open: Duration,
    cleared: Duration,
    rows: u64,
    peak_memory: Option<u64>,
}

fn move_world(source: &TestDatabase, target: &TestDatabase) -> Result<Moved> {
    let (old, new) = (&mut source.connect(), &mut target.connect());
    let (names, world) = (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
    let database = WorldId::new("target")?;
    let order = Move::new(&world, &database);
    // This has Linux forget the peak so far.
    let is_peak_reset = std::fs::write("/proc/self/clear_refs", "5").is_ok();
    old.batch_execute("CHECKPOINT")?;

    let (start, mut rows, mut open) = (Instant::now(), 0, None);
    let _ = names.begin_move(old, new, order, |progress| rows = progress.total)?;
    let copied = start.elapsed();
    // The target opens before the first report, which also waits for a count of the source's rows.
    names.finish_move(old, new, order, |_| open = open.or(Some(start.elapsed())))?;
    let (cleared, peak_memory) = (start.elapsed(), peak_memory().filter(|_| is_peak_reset));

    assert!(matches!(names.lookup(old, &world, "Arin"), Err(Error::Moved { .. })));
    assert_eq!(names.audit(new, &world)?.violations, []);
    Ok(Moved { copied, open: open.unwrap_or(cleared), cleared, rows, peak_memory })
}

fn dump_and_restore(source: &TestDatabase, target: &TestDatabase) -> Result<Duration> {
    let finder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/find-postgres");
    let programs = PathBuf::from(String::from_utf8(Command::new(finder).output()?.stdout)?.trim());
    source.connect().batch_execute("CHECKPOINT")?;

    let start = Instant::now();
    let mut dump = Command::new(programs.join("pg_dump"))
        .args(["--data-only", "--table=name_registry.*", "--exclude-table", TABLES_THAT_STAY])
        .args(["--dbname", &source.url()])
        .stdout(Stdio::piped())
        .spawn()?;
    let restored = Command::new(programs.join("psql"))
        .args(["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--dbname", &target.url()])
        .stdin(dump.stdout.take().expect("it is piped"))
        .stdout(Stdio::null())
        .status();
    assert!(dump.wait()?.success() && restored?.success());
    Ok(start.elapsed())
}

/// The count and a checksum of all the rows of names and of history.
fn digest(database: &TestDatabase) -> Result<String> {
    let of = |table| {
        format!(
            "(SELECT concat(count(*), ' ', sum(hashtextextended(t::text, 0))) FROM name_registry.{table} AS t)"
        )
    };
    let both = format!("concat({}, ' ', {})", of("owners"), of("changes"));
    Ok(diesel::select(sql::<Text>(&both)).get_result(&mut database.connect())?)
}

pub fn compare(cluster: &Cluster, names: u64) -> Result<()> {
    let fresh = || TestDatabase::on(&cluster.url()).migrate();
    let imported = fresh();
    import(&mut imported.connect(), names)?;
    imported.connect().batch_execute("VACUUM ANALYZE")?;
    let expected = digest(&imported)?;
    assert!(expected.starts_with(&format!("{names} ")));

    let (mut dumps, mut moves) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let source = TestDatabase::create(&cluster.url(), &scratch_name(), imported.name());
        // This also brings the source into memory, for both alike.
        assert_eq!(digest(&source)?, expected);

        let target = fresh();
        dumps.push(dump_and_restore(&source, &target)?);
        assert_eq!(digest(&target)?, expected);
        // Or its autovacuum would run during the move.
        drop(target);

        let target = fresh();
        moves.push(move_world(&source, &target)?);
        assert_eq!(digest(&target)?, expected);
    }

    let dump = median(dumps);
    println!("Moving {names} names in {} rows, medians of {ROUNDS} rounds", moves[0].rows);
    println!("pg_dump into psql              {dump:>6.2} s");
    for (until, time) in [
        ("begin_move has copied", median(moves.iter().map(|moved| moved.copied))),
        ("the target is open, at most", median(moves.iter().map(|moved| moved.open))),
        ("the source's rows are deleted", median(moves.iter().map(|moved| moved.cleared))),
    ] {
        println!("{until:<30} {time:>6.2} s  {:.2} times as long", time / dump);
    }
    if let Some(peak) = moves.iter().filter_map(|moved| moved.peak_memory).max() {
        println!("the client's peak memory in a move  {peak} kB");
    }
    Ok(())
}
