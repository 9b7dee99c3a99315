//! What each public call costs among few names and among many, beside `lookup`.
//!
//! `MANY_NAMES` sets the larger size. With `NAMES_FILE` (lines of `locale<TAB>name`), names are made from real ones.

use std::env;

use diesel::PgConnection;
use diesel::connection::SimpleConnection as _;

use crate::Result;
use crate::cluster::Cluster;
use crate::costs::meter::{Cost, Gauge, PLAN_MODES, nanoseconds_so_far, rows_read_so_far};
use crate::costs::scene::{Scene, made_up_names};
use crate::costs::{LEFT_OUT, MOST_ROWS_READ, every_call, every_list_call};

const FEW_NAMES: usize = 20_000;
const MANY_NAMES: usize = 2_000_000;

const MOST_GROWTH: f64 = 1.5;

/// Plans are cached at their sixth use.
const WARM_UP_ROUNDS: usize = 8;
const ROUNDS: Rounds = Rounds { timed: 101, counted: 5 };
/// Each of these erases a list's worth of the few names.
const LIST_ROUNDS: Rounds = Rounds { timed: 9, counted: 1 };

#[derive(Clone, Copy)]
struct Rounds {
    timed: usize,
    counted: usize,
}

type Round<'a> = &'a dyn Fn(&Scene, &mut PgConnection, Gauge) -> Vec<Cost>;

struct Line {
    call: String,
    /// Among few names and among many. Other work on the machine only adds time, so it is what the quickest tenth
    /// of the rounds kept to.
    nanoseconds: [f64; 2],
    /// The most at either size, under each of `PLAN_MODES`.
    rows: [i64; 2],
}

pub fn report() -> Result {
    let many = env::var("MANY_NAMES").map_or(Ok(MANY_NAMES), |count| count.parse())?;
    if many < FEW_NAMES {
        return Err(format!("MANY_NAMES must be at least {FEW_NAMES}").into());
    }
    // A flush would take the same time for every write, and hide how their work differs.
    let cluster = Cluster::start(&[
        "fsync=off",
        "autovacuum=off",
        "shared_buffers=3GB",
        "max_wal_size=8GB",
        "wal_level=minimal",
        "max_wal_senders=0",
    ]);
    let scenes = [filled(&cluster, FEW_NAMES)?, filled(&cluster, many)?];
    let conns = &mut scenes.each_ref().map(|scene| scene.database.connect());
    in_turns(&scenes, conns, &every_call, nanoseconds_so_far, WARM_UP_ROUNDS);

    let lines = measure(&scenes, conns, &every_call, ROUNDS)?;
    let lookup = lines.iter().find(|line| line.call == "lookup").ok_or("no lookup")?.nanoseconds;
    let [among_few, among_many] = lookup.map(|nanoseconds| nanoseconds / 1000.0);
    println!(
        "A lookup takes {among_few:.0} µs among {FEW_NAMES} names, and {among_many:.0} µs among {many}.\n\
         A `!` marks a growth above {MOST_GROWTH}, or more than {MOST_ROWS_READ} rows for one call.\n"
    );
    print_heading("call", "");
    for line in &lines {
        print_line(
            line,
            lookup,
            if line.rows.iter().any(|&rows| rows > MOST_ROWS_READ) { "!" } else { "" },
        );
    }

    let both_lengths: Round<'_> = &|scene, conn, gauge| {
        [100, 1000].map(|items| every_list_call(scene, conn, gauge, items)).concat()
    };
    let mut short = measure(&scenes, conns, both_lengths, LIST_ROUNDS)?;
    let long = short.split_off(short.len() / 2);
    println!();
    print_heading("list", "time ÷ that of 100");
    for (short, long) in short.into_iter().zip(long) {
        let ratio = format!("{:.1}", long.nanoseconds[1] / short.nanoseconds[1]);
        print_line(&Line { call: format!("{}, 100", short.call), ..short }, lookup, "");
        print_line(&Line { call: format!("{}, 1,000", long.call), ..long }, lookup, &ratio);
    }

    println!("\nLeft out:");
    for (method, reason) in LEFT_OUT {
        println!("{method:<20} {reason}");
    }
    Ok(())
}

fn filled(cluster: &Cluster, count: usize) -> Result<Scene> {
    let stock = match env::var_os("NAMES_FILE") {
        Some(path) => std::fs::read_to_string(path)?
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1.to_owned()))
            .collect(),
        None => made_up_names(),
    };
    // Each name of the stock gives some 10,000 spellings.
    if stock.len() < count / 1000 {
        return Err(format!("NAMES_FILE has too few names to make {count} of").into());
    }
    let mut scene = Scene::new(&cluster.url(), stock);
    scene.fill(count);
    for step in ["VACUUM ANALYZE", "CHECKPOINT"] {
        scene.database.connect().batch_execute(step)?;
    }
    Ok(scene)
}

/// The rounds of each scene. The scenes take turns, so that they share whatever the machine is doing.
fn in_turns(
    scenes: &[Scene; 2],
    conns: &mut [PgConnection; 2],
    round: Round<'_>,
    gauge: Gauge,
    count: usize,
) -> [Vec<Vec<Cost>>; 2] {
    let mut rounds = [Vec::new(), Vec::new()];
    for side in [0, 1].repeat(count) {
        rounds[side].push(round(&scenes[side], &mut conns[side], gauge));
    }
    rounds
}

fn measure(
    scenes: &[Scene; 2],
    conns: &mut [PgConnection; 2],
    round: Round<'_>,
    rounds: Rounds,
) -> Result<Vec<Line>> {
    let times = in_turns(scenes, conns, round, nanoseconds_so_far, rounds.timed);
    let mut rows = Vec::new();
    for mode in PLAN_MODES {
        conns.iter_mut().try_for_each(|conn| conn.batch_execute(mode))?;
        rows.push(in_turns(scenes, conns, round, rows_read_so_far, rounds.counted).concat());
    }
    conns.iter_mut().try_for_each(|conn| conn.batch_execute("RESET plan_cache_mode"))?;

    let lines = times[0][0].iter().enumerate().map(|(place, Cost { method, case, .. })| {
        let sorted = |rounds: &[Vec<Cost>]| {
            let mut amounts: Vec<_> = rounds.iter().map(|costs| costs[place].amount).collect();
            amounts.sort_unstable();
            amounts
        };
        #[allow(clippy::cast_precision_loss, reason = "no call takes days")]
        let nanoseconds = times.each_ref().map(|times| sorted(times)[times.len() / 10] as f64);
        Line {
            call: if case.is_empty() { (*method).to_owned() } else { format!("{method}, {case}") },
            nanoseconds,
            rows: [0, 1].map(|mode| sorted(&rows[mode]).pop().unwrap_or_default()),
        }
    });
    Ok(lines.collect())
}

fn print_heading(what: &str, note: &str) {
    println!("{what:<30} lookups: few      many   growth  rows: custom  generic  {note}");
}

fn print_line(line: &Line, lookup: [f64; 2], note: &str) {
    let Line { call, nanoseconds: [few, many], rows: [custom, generic] } = line;
    let (growth, few, many) = (many / few, few / lookup[0], many / lookup[1]);
    let mark = if growth > MOST_GROWTH { '!' } else { ' ' };
    println!(
        "{call:<30} {few:>12.1} {many:>9.1} {growth:>8.2}{mark} {custom:>12} {generic:>8}  {note}"
    );
}
