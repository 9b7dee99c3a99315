//! Tries hard to give a name two owners, and fails if it can.
//!
//! `cargo run --release --example torture -- --seconds 30 --seed 1`
//!
//! It starts two PostgreSQL servers of its own with `fsync` on. 32 clients in four processes fight
//! over a few names, while a fifth process imports rows and merges worlds, a sixth transfers owners
//! between databases, and a seventh moves a live world from one server to the other and back.
//! Meanwhile it kills those processes, terminates connections and crashes either server. Afterwards
//! it checks the clients' own logs against each other and the databases. The seed fixes every
//! choice, but not the timing.

#[path = "../tests/support/cluster.rs"]
mod cluster;
#[path = "../tests/support/database.rs"]
#[allow(dead_code, reason = "the server is thrown away whole")]
mod database;

#[path = "outbox/cache.rs"]
mod cache;
#[path = "torture/check.rs"]
mod check;
#[path = "torture/check_worlds.rs"]
mod check_worlds;
#[path = "torture/departures.rs"]
mod departures;
#[path = "torture/faults.rs"]
mod faults;
#[path = "torture/game.rs"]
mod game;
#[path = "torture/inquest.rs"]
mod inquest;
#[path = "torture/link.rs"]
mod link;
#[path = "torture/log.rs"]
mod log;
#[path = "torture/mover.rs"]
mod mover;
#[path = "torture/operator.rs"]
mod operator;
#[path = "torture/player.rs"]
mod player;
#[path = "torture/regions.rs"]
mod regions;
#[path = "torture/residents.rs"]
mod residents;
#[path = "torture/traveller.rs"]
mod traveller;
#[path = "torture/upkeep.rs"]
mod upkeep;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use name_registry::{Error, Refusal};

use self::cluster::Cluster;
use self::departures::Departures;
use self::faults::{Role, torment};
use self::game::{Database, Game};
use self::log::Log;
use self::mover::Mover;
use self::operator::Operator;
use self::player::Player;
use self::traveller::Traveller;
use self::upkeep::Upkeep;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const PLAYERS_IN_A_PROCESS: u64 = 8;
const TRAVELLERS: u64 = 4;
const SETTINGS: [&str; 4] =
    ["fsync=on", "synchronous_commit=on", "max_connections=300", "deadlock_timeout=200ms"];

#[derive(Parser)]
struct Arguments {
    /// How long to run
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(5..=3600))]
    seconds: u64,
    /// What the choices are drawn from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Run as one of the client processes, against the servers in these folders
    #[arg(long, hide = true, num_args = 2)]
    client_of: Vec<PathBuf>,
    #[arg(long, hide = true)]
    role: Option<Role>,
}

fn main() -> Result<ExitCode> {
    let Arguments { seconds, seed, client_of, role } = Arguments::parse();
    let end_from_now = || Instant::now() + Duration::from_secs(seconds);
    if let (Some(role), Ok(folders)) = (role, client_of.try_into()) {
        run_client(&Game::at(folders)?, role, seed, end_from_now())?;
        return Ok(ExitCode::SUCCESS);
    }

    let clusters = [(); 2]
        .map(|()| std::thread::spawn(|| Cluster::start(&SETTINGS)))
        .map(|starting| starting.join().expect("the server starts"));
    let game = Game::at(clusters.each_ref().map(|cluster| cluster.folder().to_owned()))?;
    let log = Log::create(&game.folders[0], 0)?;
    game.install()?;
    Traveller::new(&game, &log, seed).create_owners()?;
    Mover::new(&game, &log, seed).make_whole_move()?;

    let (faults, mut caches) = torment(&clusters, &game, &log, seed, end_from_now())?;
    // Whatever job the last kill interrupted must still be able to end.
    Operator::new(&game, &log, seed).round()?;
    match Mover::new(&game, &log, seed).make_whole_move() {
        // No move is under way, and a departure keeps the next from beginning.
        Err(Error::Refused(Refusal::Pending)) => {}
        other => other?,
    }
    Departures::new(&game, &log).finish()?;
    Upkeep::new(&game, &log).finish()?;
    let conn = &mut game.connect(Database::Authority)?;
    caches.iter_mut().try_for_each(|cache| cache.catch_up(&game.names, conn))?;
    let verdict =
        check::everything(&game, &log::read_all(&game.folders[0])?, &faults.outages, &caches)?;

    verdict.violations.iter().take(20).for_each(|violation| println!("VIOLATION: {violation}"));
    println!(
        "faults: {} processes killed, {} connections terminated, {} crashes of the first server and {} of the second\n{}",
        faults.kills,
        faults.terminations,
        faults.outages.len(),
        faults.second_server_crashes,
        verdict.counts
    );
    println!("violations: {}", verdict.violations.len());
    Ok(if verdict.violations.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_client(game: &Game, role: Role, seed: u64, end: Instant) -> Result {
    let log = &Log::create(&game.folders[0], seed)?;
    let repeat = |round: &mut dyn FnMut() -> name_registry::Result<()>| {
        while Instant::now() < end {
            // Errors are logged where they happen.
            round().ok();
        }
    };

    std::thread::scope(|scope| match role {
        Role::Operator => {
            let mut operator = Operator::new(game, log, seed);
            repeat(&mut || operator.round());
        }
        Role::Mover => {
            let mut mover = Mover::new(game, log, seed);
            repeat(&mut || mover.round());
        }
        Role::Travellers => {
            for number in 0..TRAVELLERS {
                let mut traveller = Traveller::new(game, log, seed.wrapping_add(number));
                scope.spawn(move || repeat(&mut || traveller.play()));
            }
            let mut departures = Departures::new(game, log);
            repeat(&mut || departures.round());
        }
        Role::Players => {
            for number in 0..PLAYERS_IN_A_PROCESS {
                let mut player = Player::new(game, log, seed.wrapping_add(number));
                scope.spawn(move || repeat(&mut || player.play()));
            }
            let mut upkeep = Upkeep::new(game, log);
            repeat(&mut || upkeep.round());
        }
    });
    Ok(())
}
