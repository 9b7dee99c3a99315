//! Tries hard to give a name two owners, and fails if it can.
//!
//! `cargo run --release --example torture -- --seconds 30 --seed 1`
//!
//! It starts a PostgreSQL of its own with `fsync` on, and 32 clients in four processes that fight
//! over a few names. Meanwhile it kills those processes, terminates connections and crashes the
//! server. Afterwards it checks the clients' own logs against each other and the database. The seed
//! fixes every choice, but not the timing.

#[path = "../tests/support/cluster.rs"]
mod cluster;
#[path = "../tests/support/database.rs"]
#[allow(dead_code, reason = "the server is thrown away whole")]
mod database;

#[path = "torture/check.rs"]
mod check;
#[path = "torture/client.rs"]
mod client;
#[path = "torture/game.rs"]
mod game;
#[path = "torture/log.rs"]
mod log;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant};

use clap::Parser;
use diesel::connection::SimpleConnection as _;

use self::cluster::Cluster;
use self::game::Game;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PROCESSES: usize = 4;

#[derive(Parser)]
struct Arguments {
    /// How long to run
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(5..=3600))]
    seconds: u64,
    /// What the choices are drawn from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Run as one of the client processes, against the server in this folder
    #[arg(long, hide = true)]
    client_of: Option<PathBuf>,
}

fn main() -> Result<ExitCode> {
    let Arguments { seconds, seed, client_of } = Arguments::parse();
    let end = Instant::now() + Duration::from_secs(seconds);
    if let Some(folder) = client_of {
        client::run_process(&folder, seed, end)?;
        return Ok(ExitCode::SUCCESS);
    }

    let cluster = Cluster::start(&[
        "fsync=on",
        "synchronous_commit=on",
        "max_connections=300",
        "deadlock_timeout=200ms",
    ]);
    let game = Game::at(cluster.folder())?;
    game.install()?;

    let faults = torment(&cluster, seed, end)?;
    client::finish_upkeep(&game, cluster.folder())?;
    let verdict = check::everything(&game, &log::read_all(cluster.folder())?)?;

    verdict.violations.iter().take(20).for_each(|violation| println!("VIOLATION: {violation}"));
    println!("{faults}\n{}", verdict.counts);
    println!("violations: {}", verdict.violations.len());
    Ok(if verdict.violations.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A client process, which stops by itself at the end and is killed if it is dropped before.
struct Process(Child);

impl Process {
    fn start(folder: &Path, seed: u64, end: Instant) -> Result<Self> {
        let seconds = end.saturating_duration_since(Instant::now()).as_secs() + 5;
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "--seconds",
            &seconds.min(3600).to_string(),
            "--seed",
            &seed.to_string(),
            "--client-of",
        ]);
        // libpq prints the server's dying words, which are expected here.
        Ok(Self(command.arg(folder).stderr(std::process::Stdio::null()).spawn()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Runs the clients and does them harm until the end. Returns how much.
fn torment(cluster: &Cluster, seed: u64, end: Instant) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut processes = Vec::new();
    for _ in 0..PROCESSES {
        processes.push(Process::start(cluster.folder(), random.u64(..), end)?);
    }

    let (mut kills, mut terminations, mut crashes) = (0, 0, 0);
    for turn in (0..).take_while(|_| Instant::now() < end) {
        std::thread::sleep(Duration::from_millis(random.u64(400..1600)));
        for process in &mut processes {
            if let Some(status) = process.0.try_wait()? {
                return Err(format!("a client process ended by itself: {status}").into());
            }
        }

        if turn % 12 == 5 {
            cluster.crash();
            cluster.resume();
            crashes += 1;
        } else if turn % 4 == 0 {
            processes.swap_remove(random.usize(..PROCESSES));
            processes.push(Process::start(cluster.folder(), random.u64(..), end)?);
            kills += 1;
        } else {
            database::connect(&cluster.url()).batch_execute(
                "SELECT pg_terminate_backend(pid) FROM (
                     SELECT pid FROM pg_stat_activity WHERE datname IN ('authority', 'world')
                     ORDER BY state = 'idle', random() LIMIT 3
                 ) AS victims",
            )?;
            terminations += 3;
        }
    }

    // The last kills leave work half done too, and the restart ends their sessions.
    drop(processes);
    cluster.crash();
    cluster.resume();
    Ok(format!(
        "faults: {} client processes killed, {terminations} connections terminated, {} server crashes",
        kills + PROCESSES,
        crashes + 1
    ))
}
