//! Runs the client processes, and does harm to them and to the servers.

use std::ops::Range;
use std::process::{Child, Command};
use std::time::{Duration, Instant, SystemTime};

use diesel::connection::SimpleConnection as _;

use crate::cache::NameCache;
use crate::cluster::Cluster;
use crate::game::{self, Database, Game};
use crate::link::Link;
use crate::log::Log;
use crate::{Result, database};

/// The processes that fight over names at the authority.
const CROWD: [Role; 5] =
    [Role::Players, Role::Players, Role::Players, Role::Players, Role::Operator];
const BETWEEN_DATABASES: [Role; 2] = [Role::Travellers, Role::Mover];

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Role {
    Players,
    Operator,
    Travellers,
    Mover,
}

/// A client process, which stops by itself at the end and is killed if it is dropped before.
struct Process {
    role: Role,
    child: Child,
}

impl Process {
    fn start(game: &Game, role: Role, seed: u64, end: Instant) -> Result<Self> {
        let seconds = end.saturating_duration_since(Instant::now()).as_secs() + 5;
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "--seconds",
            &seconds.min(3600).to_string(),
            "--seed",
            &seed.to_string(),
            "--role",
            &format!("{role:?}"),
            "--client-of",
        ]);
        // libpq prints the server's dying words, which are expected here.
        let child = command.args(&game.folders).stderr(std::process::Stdio::null()).spawn()?;
        Ok(Self { role, child })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[derive(Default)]
pub struct Faults {
    pub kills: usize,
    pub terminations: usize,
    /// When the authority's server was down.
    pub outages: Vec<Range<SystemTime>>,
    pub second_server_crashes: usize,
}

impl Faults {
    fn crash(&mut self, cluster: &Cluster) {
        let from = SystemTime::now();
        cluster.crash();
        cluster.resume();
        self.outages.push(from..SystemTime::now());
    }

    fn crash_second(&mut self, cluster: &Cluster) {
        cluster.crash();
        cluster.resume();
        self.second_server_crashes += 1;
    }

    fn terminate(&mut self, cluster: &Cluster, count: usize) -> Result {
        database::connect(&cluster.url()).batch_execute(&format!(
            "SELECT pg_terminate_backend(pid) FROM (
                 SELECT pid FROM pg_stat_activity WHERE datname IN ('authority', 'east', 'west')
                 ORDER BY state = 'idle', random() LIMIT {count}
             ) AS victims"
        ))?;
        self.terminations += count;
        Ok(())
    }
}

/// Runs the clients and does them harm until the end. Returns how much, and the caches that were
/// loaded meanwhile.
pub fn torment(
    [first, second]: &[Cluster; 2],
    game: &Game,
    log: &Log,
    seed: u64,
    end: Instant,
) -> Result<(Faults, Vec<NameCache>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let start = |role, random: &mut fastrand::Rng| Process::start(game, role, random.u64(..), end);
    let mut start_all = |roles: &[Role]| -> Result<Vec<_>> {
        roles.iter().map(|role| start(*role, &mut random)).collect()
    };
    let (mut crowd, mut others) = (start_all(&CROWD)?, start_all(&BETWEEN_DATABASES)?);
    // A move has many steps, and few moves would end if the crowd had the cores all the time.
    let crowd_leaves_at = Instant::now() + end.saturating_duration_since(Instant::now()) * 3 / 4;
    let (mut faults, mut caches) = (Faults::default(), Vec::new());
    let mut link = Link::new(game, log, Database::Authority);

    for turn in (1_u32..).take_while(|_| Instant::now() < end) {
        std::thread::sleep(Duration::from_millis(random.u64(400..1600)));
        if Instant::now() > crowd_leaves_at {
            faults.kills += crowd.drain(..).count();
        }
        for process in crowd.iter_mut().chain(&mut others) {
            if let Some(status) = process.child.try_wait()? {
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
            faults.crash(first);
        } else if turn % 6 == 3 {
            faults.crash_second(second);
        } else if turn % 3 == 1 {
            for group in [&mut crowd, &mut others].into_iter().filter(|group| !group.is_empty()) {
                let role = group.swap_remove(random.usize(..group.len())).role;
                group.push(start(role, &mut random)?);
                faults.kills += 1;
            }
        } else {
            faults.terminate(first, 3)?;
            faults.terminate(second, 1)?;
        }
    }

    // The last kills leave work half done too, and the restarts end their sessions.
    faults.kills += crowd.into_iter().chain(others).count();
    faults.crash(first);
    faults.crash_second(second);
    Ok((faults, caches))
}
