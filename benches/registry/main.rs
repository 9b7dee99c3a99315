//! The registry beside the textbook and the floor, on a server of its own with `fsync` and
//! `synchronous_commit` on. Name cases to run only those: `cargo bench --bench registry -- hot`.

#[path = "../../tests/support/cluster.rs"]
mod cluster;
#[path = "../../tests/support/database.rs"]
mod database;
#[path = "../../tests/support/sample.rs"]
mod sample;

mod baselines;
mod live_ops;
mod measure;
mod proxy;
mod search;
mod size;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Integer;
use name_registry::import::{Import, Row};
use name_registry::{
    Actor, Error, Name, NameRegistry, Namespace, Owner, PgNameRegistry, Refusal, RequestId, Subject,
};

use self::baselines::{Textbook, floor};
use self::cluster::Cluster;
use self::database::{TestDatabase, connect, with_parameter};
use self::measure::{Contender, Figures, Work, alternate};
use self::proxy::Proxy;

const NAMES: u64 = 200_000;
const MANY_NAMES: u64 = 2_000_000;
const MOST_CLIENTS: u64 = 32;
const ROUND_TRIP: Duration = Duration::from_millis(1);

/// A world with `size` named characters.
struct World {
    names: PgNameRegistry,
    namespace: Namespace,
    size: u64,
    next_name: AtomicU64,
    database: TestDatabase,
}

impl World {
    fn new(cluster: &Cluster, size: u64) -> Result<Self, Error> {
        let (names, namespace) =
            (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
        let database = TestDatabase::on(&cluster.url()).migrate();
        let conn = &mut database.connect();

        let import = Import::new(&names, &namespace, "fill")?;
        import.plan_rows(
            conn,
            (0..size).map(|id| Ok::<_, Error>(Row::new("character", id, sample::name(id)))),
        )?;
        assert_eq!(import.apply(conn, |_| {})?.losers, 0);
        Ok(Self { names, namespace, size, next_name: AtomicU64::new(size), database })
    }

    fn settle(&self) -> Result<(), Error> {
        ["VACUUM ANALYZE", "CHECKPOINT"]
            .iter()
            .try_for_each(|step| Ok(self.database.connect().batch_execute(step)?))
    }

    /// No two clients share an owner, and none renames owner 0, whose name the crowd wants.
    fn any_subject(&self, client: u64) -> Subject {
        self.subject(fastrand::u64(1..self.size / MOST_CLIENTS) * MOST_CLIENTS + client)
    }

    fn subject(&self, id: u64) -> Subject {
        Subject::existing(
            &self.namespace,
            &Actor::new(id).unwrap(),
            &Owner::new("character", id).unwrap(),
        )
    }

    fn fresh_name(&self) -> String {
        sample::name(self.next_name.fetch_add(1, Ordering::Relaxed))
    }

    fn parse(&self, name: &str) -> Name {
        self.names.rules(&self.namespace).policy().parse(name).unwrap()
    }

    fn rename(&self, conn: &mut PgConnection, client: u64) {
        let subject = self.any_subject(client);
        let token = self.names.reserve(conn, &subject, &self.fresh_name()).unwrap().token;
        assert!(self.names.commit(conn, &subject, &token, &request()).unwrap().is_applied());
    }

    fn claim(&self, conn: &mut PgConnection, client: u64) {
        assert!(
            self.names
                .claim(conn, &self.any_subject(client), &self.fresh_name(), &request())
                .unwrap()
                .is_applied()
        );
    }

    fn lookup(&self, conn: &mut PgConnection) {
        self.names
            .lookup(conn, &self.namespace, &sample::name(fastrand::u64(..self.size)))
            .unwrap();
    }

    fn renames(&self, url: &str, clients: u64) -> [Figures; 3] {
        let works: [Work<'_>; 3] = [
            &|conn, client| self.rename(conn, client),
            &|conn, client| {
                let (subject, name) = (self.any_subject(client), self.parse(&self.fresh_name()));
                let token = Textbook::new(&subject).reserve(conn, &name, &request()).unwrap();
                Textbook::new(&subject).commit(conn, &name, &token, &request()).unwrap();
            },
            &|conn, _| floor(conn, &self.parse(&self.fresh_name())).unwrap(),
        ];
        alternate(clients, works.map(|work| Contender { url, work }))
    }

    fn crowd(&self, url: &str) -> [Figures; 3] {
        let taken = &sample::name(0);
        let refused = |error: Error| assert_eq!(error.refusal(), Some(&Refusal::Taken));
        let works: [Work<'_>; 3] = [
            &|conn, client| {
                refused(self.names.reserve(conn, &self.any_subject(client), taken).unwrap_err())
            },
            &|conn, client| {
                let subject = self.any_subject(client);
                refused(
                    Textbook::new(&subject)
                        .reserve(conn, &self.parse(taken), &request())
                        .unwrap_err(),
                );
            },
            &|conn, _| refused(floor(conn, &self.parse(taken)).unwrap_err()),
        ];
        alternate(MOST_CLIENTS, works.map(|work| Contender { url, work }))
    }
}

fn request() -> RequestId {
    RequestId::new(uuid::Uuid::from_u128(fastrand::u128(..))).unwrap()
}

fn print_row(case: &str, who: &str, figures: &Figures, note: &str) {
    let Figures { per_second, p50, p99 } = figures;
    println!("{case:<14} {who:<16} {per_second:>9.0} {p50:>10.2?} {p99:>10.2?}  {note}");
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
    println!("A round trip through the proxy takes {round_trip:.2?}.\n");
    Ok(url)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let asked: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_asked = |case: &str| asked.is_empty() || asked.iter().any(|name| name == case);

    let cluster = Cluster::start(&[
        "fsync=on",
        "synchronous_commit=on",
        "shared_buffers=2GB",
        "max_wal_size=8GB",
        "max_connections=200",
    ]);
    let world = World::new(&cluster, NAMES)?;
    world.database.connect().batch_execute(baselines::SCHEMA)?;
    world.settle()?;
    let local = &world.database.url();
    let remote = &remote_url(&cluster, local)?;

    println!("{:<14} {:<16} {:>9} {:>10} {:>10}", "case", "", "per s", "p50", "p99");
    let cases: [(_, &dyn Fn() -> _); 4] = [
        ("local", &|| world.renames(local, 8)),
        ("remote", &|| world.renames(remote, 8)),
        ("remote_single", &|| world.renames(remote, 1)),
        ("hot", &|| world.crowd(local)),
    ];
    let mut json = serde_json::Map::new();
    for (case, run) in cases.into_iter().filter(|(case, _)| is_asked(case)) {
        let [ours, textbook, floor] = run();
        let ratio = ours.per_second / textbook.per_second;
        print_row(case, "ours", &ours, &format!("{ratio:.2} times the textbook"));
        print_row("", "textbook", &textbook, "");
        print_row("", "floor", &floor, "");
        let rates = [("ours", ours), ("textbook", textbook), ("floor", floor)];
        json.insert(
            case.to_owned(),
            rates.into_iter().map(|(who, figures)| (who, figures.per_second.round())).collect(),
        );
    }
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("bench");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("registry.json"), serde_json::to_string_pretty(&json)?)?;

    if is_asked("others") {
        let works: [Work<'_>; 2] =
            [&|conn, client| world.claim(conn, client), &|conn, _| world.lookup(conn)];
        for (call, figures) in ["claim", "lookup"]
            .iter()
            .zip(alternate(8, works.map(|work| Contender { url: local, work })))
        {
            print_row(call, "ours", &figures, "8 clients");
        }
    }
    if is_asked("multixacts") {
        [8, 32, 128].into_iter().try_for_each(|clients| count_multixacts(&world, clients))?;
    }
    if is_asked("tags") {
        live_ops::report_tags(&world)?;
    }
    if is_asked("search") || is_asked("jobs") {
        let world = &World::new(&cluster, 1_000_000)?;
        world.settle()?;
        is_asked("search").then(|| search::report(world));
        is_asked("jobs").then(|| live_ops::report_jobs(world)).transpose()?;
    }
    if is_asked("scale") {
        compare_sizes(&World::new(&cluster, NAMES)?, &World::new(&cluster, MANY_NAMES)?)?;
    }
    if is_asked("size") {
        size::report(&cluster)?;
    }
    Ok(())
}

/// Writers that share a gate at the same moment use up one of PostgreSQL's `MultiXact` ids.
fn count_multixacts(world: &World, clients: u64) -> Result<(), Error> {
    let (url, conn) = (&world.database.url(), &mut world.database.connect());
    let mut used_so_far =
        || diesel::select(sql::<Integer>("mxid_age('1')")).get_result::<i32>(conn);
    let (before, renames) = (used_so_far()?, AtomicU32::new(0));
    let work: Work<'_> = &|conn, client| {
        let id = client + clients * fastrand::u64(1..world.size / clients);
        let subject = world.subject(id);
        let token = world.names.reserve(conn, &subject, &world.fresh_name()).unwrap().token;
        let _ = conn
            .transaction(|conn| world.names.commit(conn, &subject, &token, &request()))
            .unwrap();
        renames.fetch_add(1, Ordering::Relaxed);
    };
    alternate(clients, [Contender { url, work }]);

    let each = f64::from(used_so_far()? - before) / f64::from(renames.into_inner());
    println!("multixacts     {clients} clients: {each:.2} for each rename");
    Ok(())
}

fn compare_sizes(small: &World, large: &World) -> Result<(), Error> {
    type Call = fn(&World, &mut PgConnection, u64);

    small.settle()?;
    large.settle()?;
    let (small_url, large_url) = (small.database.url(), large.database.url());
    let calls: [(_, Call); 2] =
        [("scale: rename", World::rename), ("scale: lookup", |world, conn, _| world.lookup(conn))];
    for (case, call) in calls {
        let [few, many] = alternate(
            1,
            [
                Contender { url: &small_url, work: &|conn, client| call(small, conn, client) },
                Contender { url: &large_url, work: &|conn, client| call(large, conn, client) },
            ],
        );
        let ratio = many.p50.as_secs_f64() / few.p50.as_secs_f64();
        print_row(case, &format!("{} names", small.size), &few, "1 client");
        print_row(
            "",
            &format!("{} names", large.size),
            &many,
            &format!("{ratio:.2} times the p50"),
        );
    }
    Ok(())
}
