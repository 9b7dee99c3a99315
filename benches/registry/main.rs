//! The registry beside its peers, on a server of its own with `fsync` and `synchronous_commit` on. Name
//! cases to run only those: `cargo bench --bench registry -- rush hot`.

#[path = "../../tests/support/cluster.rs"]
mod cluster;
#[path = "../../tests/support/costs/mod.rs"]
mod costs;
#[path = "../../tests/support/database.rs"]
mod database;
#[path = "../../tests/support/sample.rs"]
mod sample;

mod baselines;
mod drivers;
mod every_call;
mod instructions;
mod live_ops;
mod measure;
mod operation;
mod players;
mod proxy;
mod scale;
mod search;
mod size;
mod upgrade;
mod world;

use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;

use self::cluster::Cluster;
use self::database::{connect, with_parameter};
use self::players::race;
use self::proxy::Proxy;
use self::world::{MOST_CLIENTS, NAMES, World};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUND_TRIP: Duration = Duration::from_millis(1);

const PLAYERS_CASES: [&str; 8] =
    ["check", "rush", "twin", "hot", "local", "remote", "remote_single", "create"];
const OTHER_CASES: [&str; 8] =
    ["drivers", "multixacts", "tags", "upkeep", "notifications", "search", "jobs", "size"];
/// These run only when they are named.
const SLOW_CASES: [&str; 4] = ["costs", "instructions", "scale", "upgrade"];

fn main() -> Result {
    let usual = [&PLAYERS_CASES[..], &OTHER_CASES].concat();
    let asked: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let all = [&usual[..], &SLOW_CASES].concat();
    if let Some(unknown) = asked.iter().find(|case| !all.contains(&case.as_str())) {
        return Err(format!("there is no case {unknown}: name any of {}", all.join(", ")).into());
    }
    let is_asked = |case: &str| {
        asked.iter().any(|name| name == case) || (asked.is_empty() && usual.contains(&case))
    };

    if asked != ["costs"] {
        measure::print_heading();
    }
    if usual.iter().any(|case| is_asked(case)) {
        let cluster = &Cluster::start(&[
            "fsync=on",
            "synchronous_commit=on",
            "shared_buffers=2GB",
            "max_wal_size=8GB",
            "max_connections=200",
        ]);
        if PLAYERS_CASES.into_iter().any(is_asked) {
            run_players_cases(cluster, is_asked)?;
        }
        run_other_cases(cluster, is_asked)?;
    }
    if is_asked("costs") {
        every_call::report()?;
    }
    if is_asked("instructions") {
        instructions::report()?;
    }
    if is_asked("upgrade") {
        upgrade::report()?;
    }
    if is_asked("scale") {
        scale::report()?;
    }
    Ok(())
}

fn run_players_cases(cluster: &Cluster, is_asked: impl Fn(&str) -> bool) -> Result {
    let world = &World::new(cluster, NAMES)?;
    players::prepare(world)?;
    let local = &world.database.url();
    let remote = &remote_url(cluster, local)?;

    let runs: [&dyn Fn() -> players::Rates; 8] = [
        &|| race(local, 8, &players::checks(world)),
        &|| race(local, MOST_CLIENTS, &players::rush(world)),
        &|| race(local, MOST_CLIENTS, &players::twin(world)),
        &|| race(local, MOST_CLIENTS, &players::hot(world)),
        &|| race(local, 8, &players::renames(world)),
        &|| race(remote, 8, &players::renames(world)),
        &|| race(remote, 1, &players::renames(world)),
        &|| race(local, 8, &players::creations(world)),
    ];
    let mut json = serde_json::Map::new();
    for (case, run) in PLAYERS_CASES.into_iter().zip(runs).filter(|(case, _)| is_asked(case)) {
        let rates = run();
        players::print(case, &rates);
        let rates = rates.into_iter().map(|(who, figures)| (who, figures.per_second.round()));
        json.insert(case.to_owned(), rates.collect());
    }

    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("bench");
    std::fs::create_dir_all(&folder)?;
    Ok(std::fs::write(folder.join("registry.json"), serde_json::to_string_pretty(&json)?)?)
}

fn run_other_cases(cluster: &Cluster, is_asked: impl Fn(&str) -> bool) -> Result {
    if is_asked("drivers") {
        drivers::report(&World::new(cluster, NAMES)?);
    }
    if is_asked("multixacts") {
        let world = &World::new(cluster, NAMES)?;
        [8, 32, 128]
            .into_iter()
            .try_for_each(|clients| operation::count_multixacts(world, clients))?;
    }
    if is_asked("tags") {
        live_ops::report_tags(&World::new(cluster, NAMES)?)?;
    }
    if is_asked("upkeep") {
        operation::report_upkeep(cluster)?;
    }
    if is_asked("notifications") {
        operation::report_notifications(cluster)?;
    }
    if is_asked("search") || is_asked("jobs") {
        let world = &World::new(cluster, 1_000_000)?;
        is_asked("search").then(|| search::report(world));
        is_asked("jobs").then(|| live_ops::report_jobs(world)).transpose()?;
    }
    if is_asked("size") {
        size::report(cluster)?;
    }
    Ok(())
}

fn remote_url(cluster: &Cluster, local_url: &str) -> std::io::Result<String> {
    let proxy = Proxy::to(cluster.folder())?;
    let url = with_parameter(
        &with_parameter(local_url, "host", "127.0.0.1"),
        "port",
        &proxy.port.to_string(),
    );
    let conn = &mut connect(&url);
    let round_trip = proxy.calibrate(ROUND_TRIP, || {
        let mut times = [(); 301].map(|()| {
            let start = Instant::now();
            conn.batch_execute("SELECT").unwrap();
            start.elapsed()
        });
        times.sort_unstable();
        times[times.len() / 2]
    });
    println!("A round trip through the proxy takes {round_trip:.2?}.");
    Ok(url)
}
