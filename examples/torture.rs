//! Tries hard to give a name two owners, and fails if it can.
//!
//! `cargo run --release --example torture -- --seconds 30 --seed 1`
//!
//! It starts a PostgreSQL of its own with `fsync` on, and 32 clients in four processes that fight
//! over a few names, while a fifth process imports rows and merges worlds. Meanwhile it kills those
//! processes, terminates connections and crashes the server. Afterwards it checks the clients' own
//! logs against each other and the database. The seed fixes every choice, but not the timing.

#[path = "../tests/support/cluster.rs"]
mod cluster;
#[path = "../tests/support/database.rs"]
#[allow(dead_code, reason = "the server is thrown away whole")]
mod database;

#[path = "outbox/cache.rs"]
mod cache;
#[path = "torture/check.rs"]
mod check;
#[path = "torture/game.rs"]
mod game;
#[path = "torture/link.rs"]
mod link;
#[path = "torture/log.rs"]
mod log;
#[path = "torture/operator.rs"]
mod operator;
#[path = "torture/player.rs"]
mod player;
#[path = "torture/upkeep.rs"]
mod upkeep;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant, SystemTime};

use clap::Parser;
use diesel::connection::SimpleConnection as _;

use self::cache::NameCache;
use self::cluster::Cluster;
use self::game::{Database, Game};
use self::link::Link;
use self::log::Log;
use self::operator::Operator;
use self::player::Player;
use self::upkeep::Upkeep;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PLAYERS_IN_A_PROCESS: u64 = 8;
const ROLES: [&str; 5] = ["players", "players", "players", "players", "operator"];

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
    #[arg(long, hide = true, value_parser = ROLES)]
    role: Option<String>,
}

fn main() -> Result<ExitCode> {
    let Arguments { seconds, seed, client_of, role } = Arguments::parse();
    let end = Instant::now() + Duration::from_secs(seconds);
    if let Some(folder) = client_of {
        run_client(&folder, role.as_deref(), seed, end)?;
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

    let log = Log::create(cluster.folder(), 0)?;
    let (faults, mut caches) = torment(&cluster, &game, &log, seed, end)?;
    // Whatever job the last kill interrupted must still be able to end.
    Operator::new(&game, &log, seed).round()?;
    Upkeep::new(&game, &log).finish()?;
    let conn = &mut game.connect(Database::Authority)?;
    caches.iter_mut().try_for_each(|cache| cache.catch_up(&game.names, conn))?;
    let verdict =
        check::everything(&game, &log::read_all(cluster.folder())?, &faults.outages, &caches)?;

    verdict.violations.iter().take(20).for_each(|violation| println!("VIOLATION: {violation}"));
    println!(
        "faults: {} processes killed, {} connections terminated, {} server crashes\n{}",
        faults.kills,
        faults.terminations,
        faults.outages.len(),
        verdict.counts
    );
    println!("violations: {}", verdict.violations.len());
    Ok(if verdict.violations.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_client(folder: &Path, role: Option<&str>, seed: u64, end: Instant) -> Result {
    let (game, log) = (&Game::at(folder)?, &Log::create(folder, seed)?);
    let repeat = |round: &mut dyn FnMut() -> name_registry::Result<()>| {
        while Instant::now() < end {
            // Errors are logged where they happen.
            round().ok();
        }
    };

    if role == Some("operator") {
        let mut operator = Operator::new(game, log, seed);
        repeat(&mut || operator.round());
        return Ok(());
    }
    std::thread::scope(|scope| {
        for number in 0..PLAYERS_IN_A_PROCESS {
            let mut player = Player::new(game, log, seed.wrapping_add(number));
            scope.spawn(move || repeat(&mut || player.play()));
        }
        let mut upkeep = Upkeep::new(game, log);
        repeat(&mut || upkeep.round());
    });
    Ok(())
}

/// A client process, which stops by itself at the end and is killed if it is dropped before.
struct Process(Child);

impl Process {
    fn start(folder: &Path, role: &str, seed: u64, end: Instant) -> Result<Self> {
        let seconds = end.saturating_duration_since(Instant::now()).as_secs() + 5;
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "--seconds",
            &seconds.min(3600).to_string(),
            "--seed",
            &seed.to_string(),
            "--role",
            role,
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

#[derive(Default)]
struct Faults {
    kills: usize,
    terminations: usize,
    outages: Vec<Range<SystemTime>>,
}

impl Faults {
    fn crash(&mut self, cluster: &Cluster) {
        let from = SystemTime::now();
        cluster.crash();
        cluster.resume();
        self.outages.push(from..SystemTime::now());
    }
}

/// Runs the clients and does them harm until the end. Returns how much, and the caches that were
/// loaded meanwhile.
fn torment(
    cluster: &Cluster,
    game: &Game,
    log: &Log,
    seed: u64,
    end: Instant,
) -> Result<(Faults, Vec<NameCache>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let start = |role, random: &mut fastrand::Rng| {
        Process::start(cluster.folder(), role, random.u64(..), end)
    };
    let mut processes =
        ROLES.map(|role| start(role, &mut random)).into_iter().collect::<Result<Vec<_>>>()?;
    let (mut faults, mut caches) = (Faults::default(), Vec::new());
    let mut link = Link::new(game, log, Database::Authority);

    for turn in (1_u32..).take_while(|_| Instant::now() < end) {
        std::thread::sleep(Duration::from_millis(random.u64(400..1600)));
        for process in &mut processes {
            if let Some(status) = process.0.try_wait()? {
                return Err(format!("a client process ended by itself: {status}").into());
            }
        }

        // Every cache of the home world has to read the rest of the run, so there are few.
        let namespace = if turn.is_power_of_two() {
            game.home.clone()
        } else {
            game::side(link.call(game::open_side)?)?
        };
        let mut cache = link.call(|conn| NameCache::at_head(&game.names, conn, &namespace))?;
        std::thread::sleep(Duration::from_millis(random.u64(..100)));
        link.call(|conn| cache.load(conn))?;
        caches.push(cache);

        if turn % 12 == 6 {
            faults.crash(cluster);
        } else if turn % 3 == 1 {
            let victim = random.usize(..ROLES.len());
            drop(processes.remove(victim));
            processes.insert(victim, start(ROLES[victim], &mut random)?);
            faults.kills += 1;
        } else {
            database::connect(&cluster.url()).batch_execute(
                "SELECT pg_terminate_backend(pid) FROM (
                     SELECT pid FROM pg_stat_activity WHERE datname IN ('authority', 'world')
                     ORDER BY state = 'idle', random() LIMIT 3
                 ) AS victims",
            )?;
            faults.terminations += 3;
        }
    }

    // The last kills leave work half done too, and the restart ends their sessions.
    faults.kills += processes.drain(..).count();
    faults.crash(cluster);
    Ok((faults, caches))
}
