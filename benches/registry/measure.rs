//! Timing several contenders in turn, so that they share whatever the machine is doing.

use std::sync::Barrier;
use std::time::{Duration, Instant};

use diesel::PgConnection;

use crate::database::connect;

const WARM_UP: Duration = Duration::from_millis(500);
const TURN: Duration = Duration::from_secs(1);
const TURNS: u32 = 7;

/// One operation by the client with this number.
pub type Work<'a> = &'a (dyn Fn(&mut PgConnection, u64) + Sync);

/// One operation on a connection that it owns.
pub type Client<'a> = Box<dyn FnMut() + Send + 'a>;

pub struct Contender<'a> {
    pub url: &'a str,
    pub work: Work<'a>,
}

pub struct Figures {
    pub per_second: f64,
    pub p50: Duration,
    pub p99: Duration,
}

/// Throughput is the median of a contender's turns; the percentiles are over all of them.
pub fn alternate<const N: usize>(clients: u64, contenders: [Contender<'_>; N]) -> [Figures; N] {
    alternate_all(clients, contenders.into_iter()).try_into().ok().expect("each has its figures")
}

pub fn alternate_all<'a>(
    clients: u64,
    contenders: impl Iterator<Item = Contender<'a>>,
) -> Vec<Figures> {
    let lanes = contenders.map(|Contender { url, work }| {
        let client = |number| -> Client<'a> {
            let mut conn = connect(url);
            Box::new(move || work(&mut conn, number))
        };
        (0..clients).map(client).collect()
    });
    alternate_clients(lanes.collect(), TURNS, TURN)
}

/// Each lane has the clients of one contender.
pub fn alternate_clients(
    lanes: Vec<Vec<Client<'_>>>,
    turns: u32,
    length: Duration,
) -> Vec<Figures> {
    let lanes = lanes.into_iter().map(|mut clients| {
        turn(&mut clients, WARM_UP);
        (clients, Vec::new(), Vec::new())
    });
    let mut lanes: Vec<_> = lanes.collect();
    for _ in 0..turns {
        for (clients, rates, latencies) in &mut lanes {
            let start = Instant::now();
            let times = turn(clients, length);
            rates.push(
                f64::from(u32::try_from(times.len()).expect("a turn is short"))
                    / start.elapsed().as_secs_f64(),
            );
            latencies.extend(times);
        }
    }

    let figures = lanes.into_iter().map(|(_, mut rates, mut latencies)| {
        rates.sort_by(f64::total_cmp);
        latencies.sort_unstable();
        let percentile = |percent| latencies[latencies.len() * percent / 100];
        Figures { per_second: rates[rates.len() / 2], p50: percentile(50), p99: percentile(99) }
    });
    figures.collect()
}

fn turn(clients: &mut [Client<'_>], length: Duration) -> Vec<Duration> {
    let start = &Barrier::new(clients.len());
    std::thread::scope(|scope| {
        let running: Vec<_> = clients
            .iter_mut()
            .map(|work| {
                scope.spawn(move || {
                    start.wait();
                    let end = Instant::now() + length;
                    let mut times = Vec::new();
                    while let before = Instant::now()
                        && before < end
                    {
                        work();
                        times.push(before.elapsed());
                    }
                    times
                })
            })
            .collect();
        running.into_iter().flat_map(|client| client.join().expect("a client failed")).collect()
    })
}

pub fn print_heading() {
    println!("{:<14} {:<16} {:>9} {:>10} {:>10}", "case", "", "per s", "p50", "p99");
}

pub fn print_row(case: &str, who: &str, figures: &Figures, note: &str) {
    let Figures { per_second, p50, p99 } = figures;
    println!("{case:<14} {who:<16} {per_second:>9.0} {p50:>10.2?} {p99:>10.2?}  {note}");
}
