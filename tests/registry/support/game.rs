//! A small game for tests. Account `n` plays character `n`.

use std::sync::{Barrier, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
pub use diesel::prelude::*;
use diesel::sql_types::{BigInt, Text};
pub use name_registry::*;

pub use super::journeys::database;
pub use super::moves::{player_in, with_holds, with_tags};
use crate::database::{TestDatabase, template};

pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub const REPEATABLE_READ_BY_DEFAULT: &str =
    "SET default_transaction_isolation = 'repeatable read'";

pub struct Game {
    pub names: PgNameRegistry,
    pub world: Namespace,
    conn: Mutex<PgConnection>,
    pub database: TestDatabase,
    /// The same database on each worker, on Citus.
    workers: Vec<TestDatabase>,
}

impl Game {
    pub fn new() -> Self {
        Self::with(Rules::default())
    }

    /// With `UPGRADED` set, the first release installs the database and this one upgrades it.
    pub fn with(rules: Rules) -> Self {
        static UPGRADED: LazyLock<String> = LazyLock::new(|| {
            template("upgraded", |conn| {
                conn.batch_execute(crate::releases::FIRST).unwrap();
                schema::migrate(conn).unwrap();
            })
        });

        let (database, workers) = match crate::schema::citus::distributed_cluster() {
            Some(cluster) => cluster,
            None if std::env::var_os("UPGRADED").is_some() => {
                (TestDatabase::copy_of(&UPGRADED), Vec::new())
            }
            None => (TestDatabase::migrated(), Vec::new()),
        };
        Self::on(database, workers, rules)
    }

    pub fn on(database: TestDatabase, workers: Vec<TestDatabase>, rules: Rules) -> Self {
        let names = PgNameRegistry::new(rules).unwrap();
        Self { names, world: world(1), conn: Mutex::new(database.connect()), database, workers }
    }

    /// The game's own connection, outside any transaction.
    pub fn conn(&self) -> MutexGuard<'_, PgConnection> {
        self.conn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn connect(&self) -> PgConnection {
        self.database.connect()
    }

    pub fn player(&self, id: i64) -> Subject {
        Subject::existing(&self.world, &account(id), &character(id))
    }

    pub fn newcomer(&self, id: i64) -> Subject {
        Subject::creation(&self.world, &account(id), &character(id))
    }

    pub fn as_staff(&self, id: i64) -> Subject {
        Subject::existing(&self.world, &game_master(), &character(id))
    }

    pub fn claim(&self, subject: &Subject, name: &str) -> Result<Change> {
        self.names.claim(&mut *self.conn(), subject, name, &request()).map(Outcome::into_inner)
    }

    #[track_caller]
    pub fn create(&self, id: i64, name: &str) -> Change {
        self.create_in(&self.world, id, name)
    }

    #[track_caller]
    pub fn create_in(&self, world: &Namespace, id: i64, name: &str) -> Change {
        self.claim(&Subject::creation(world, &account(id), &character(id)), name).unwrap()
    }

    pub fn rename(&self, id: i64, name: &str) -> Result<Change> {
        self.claim(&self.player(id), name)
    }

    pub fn reserve(&self, subject: &Subject, name: &str) -> Result<Reservation> {
        self.names.reserve(&mut *self.conn(), subject, name)
    }

    #[track_caller]
    pub fn token(&self, subject: &Subject, name: &str) -> Token {
        self.reserve(subject, name).unwrap().token
    }

    pub fn commit(&self, subject: &Subject, token: &Token) -> Result<Change> {
        self.names.commit(&mut *self.conn(), subject, token, &request()).map(Outcome::into_inner)
    }

    #[track_caller]
    pub fn release(&self, id: i64) -> Change {
        self.names.release(&mut *self.conn(), &self.player(id), &request()).unwrap().into_inner()
    }

    pub fn holder(&self, name: &str) -> Option<i64> {
        self.holder_in(&self.world, name)
    }

    pub fn holder_in(&self, world: &Namespace, name: &str) -> Option<i64> {
        self.names
            .lookup(&mut *self.conn(), world, name)
            .unwrap()
            .map(|found| found.owner.id().parse().unwrap())
    }

    pub fn current(&self, id: i64) -> Option<CurrentName> {
        self.names.name_of(&mut *self.conn(), &self.world, &character(id)).unwrap()
    }

    #[track_caller]
    pub fn name_of(&self, id: i64) -> String {
        self.current(id).unwrap().name
    }

    /// What a stranger would be told; `None` when the name is available.
    pub fn check(&self, name: &str) -> Option<Refusal> {
        match self.names.check(&mut *self.conn(), &self.world, name).unwrap() {
            Availability::Available(_) => None,
            Availability::Unavailable(refusal) => Some(refusal),
        }
    }

    /// Oldest first.
    pub fn history(&self, id: i64) -> Vec<Change> {
        let mut changes = self
            .names
            .history(&mut *self.conn(), &self.world, &character(id), Page::first(1000))
            .unwrap();
        changes.reverse();
        changes
    }

    /// Brings in names whatever the policy says of them.
    pub fn import(
        &self,
        world: &Namespace,
        rows: impl IntoIterator<Item = (i64, impl Into<String>)>,
    ) {
        let (import, conn) = (
            import::Import::new(&self.names, world, request().as_str()).unwrap(),
            &mut self.connect(),
        );
        let rows = rows
            .into_iter()
            .map(|(id, name)| Ok::<_, Error>(import::Row::new("character", id, name)));
        import.plan_rows(conn, rows).unwrap();
        import.apply(conn, |_| {}).unwrap();
    }

    /// Adds the offset to each id.
    pub fn merge(&self, source: &Namespace, target: &Namespace, offset: i64) {
        let map_id =
            move |owner: &Owner| Ok(character(owner.id().parse::<i64>().unwrap() + offset));
        let import = import::Import::new(&self.names, target, request().as_str()).unwrap();
        let (merge, conn) = (import.merging(source, map_id).unwrap(), &mut self.connect());
        merge.plan_merge(conn).unwrap();
        merge.apply(conn, |_| {}).unwrap();
    }

    pub fn ban(&self, word: &str) {
        let words = name::WordRules::builder().ban(name::Match::Substring, [word]).build().unwrap();
        self.names.rules(&self.world).policy().set_words(words);
    }

    #[track_caller]
    pub fn execute(&self, statements: &str) {
        self.conn().batch_execute(statements).unwrap();
    }

    #[track_caller]
    pub fn count(&self, from: &str) -> i64 {
        number(&mut self.conn(), &format!("SELECT count(*) FROM {from}"))
    }

    /// Every row that the registry keeps about names, as text.
    pub fn dump(&self) -> String {
        let tables = [
            "owners",
            "claims",
            "changes",
            "requests",
            "rates",
            "effects",
            "import_rows",
            "import_holds",
            "hold_records",
        ];
        let rows = tables.map(|table| {
            let query = format!("SELECT coalesce(string_agg(r, E'\\n' ORDER BY r), '') FROM (SELECT t::text AS r FROM name_registry.{table} t) u");
            text(&mut self.conn(), &query)
        });
        rows.join("\n")
    }

    /// Calls the routine directly, because the other connections of a test must see it committed.
    pub fn pass_time(&self, time: Duration) {
        let conn = &mut *self.conn();
        for namespace in self.names.namespaces(conn, Page::first(MAX_LIST_LENGTH)).unwrap() {
            let call = format!(
                r#"SELECT name_registry.r3_pass_time($1 COLLATE "C", '{} s', 'tomorrow')"#,
                time.as_secs()
            );
            diesel::sql_query(call).bind::<Text, _>(namespace.as_str()).execute(conn).unwrap();
        }
    }

    pub fn wait_past(&self, deadline: chrono::DateTime<chrono::Utc>) {
        self.execute(&format!(
            "SELECT pg_sleep_until('{deadline}'::timestamptz + interval '5 ms')"
        ));
    }

    /// On Citus, the sum over the coordinator and the workers.
    pub fn count_on_each_node(&self, from: &str) -> Vec<i64> {
        let count = |node: &TestDatabase| {
            number(&mut node.connect(), &format!("SELECT count(*) FROM {from}"))
        };
        self.workers.iter().chain([&self.database]).map(count).collect()
    }

    pub fn count_on_all_nodes(&self, from: &str) -> i64 {
        self.count_on_each_node(from).iter().sum()
    }

    pub fn wait_for_lock_waiters(&self, waiters: i64) {
        let waiting =
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("a connection waits for a lock", || self.count_on_all_nodes(waiting) >= waiters);
    }

    /// As many of the clients wanted as the server has room for beside other tests.
    pub fn crowd(&self, wanted: i64) -> i64 {
        wanted.min(number(&mut self.conn(), "current_setting('max_connections')") / 4)
    }

    /// Runs `first` in a transaction that stays open until `second` waits for it, then commits.
    pub fn overlap<A, B: Send>(
        &self,
        first: impl FnOnce(&mut PgConnection) -> A,
        second: impl FnOnce(&mut PgConnection) -> B + Send,
    ) -> (A, B) {
        std::thread::scope(|scope| {
            let (first, second) = self
                .connect()
                .transaction(|conn| {
                    let first = first(conn);
                    let second = scope.spawn(|| second(&mut self.connect()));
                    self.wait_for_lock_waiters(1);
                    Ok::<_, Error>((first, second))
                })
                .unwrap();
            (first, second.join().unwrap())
        })
    }

    /// Runs racers 1 to `racers` at once, each on a connection of its own.
    pub fn race<T: Send>(
        &self,
        racers: usize,
        racer: impl Fn(i64, &mut PgConnection) -> T + Sync,
    ) -> Vec<T> {
        let (start, racer) = (&Barrier::new(racers), &racer);
        std::thread::scope(|scope| {
            let spawn = |id| {
                let mut conn = self.connect();
                scope.spawn(move || {
                    start.wait();
                    racer(id, &mut conn)
                })
            };
            let running: Vec<_> = (1..).take(racers).map(spawn).collect();
            running.into_iter().map(|racer| racer.join().unwrap()).collect()
        })
    }
}

/// Whatever a test did, it leaves the invariants whole.
impl Drop for Game {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let conn = &mut self.connect();
            for namespace in self.names.namespaces(conn, Page::first(10)).unwrap() {
                match self.names.audit(conn, &namespace) {
                    Err(Error::Moved { .. } | Error::Refused(Refusal::Paused)) => {}
                    audit => assert_eq!(audit.unwrap().violations, []),
                }
            }
        }
    }
}

pub fn world(number: i64) -> Namespace {
    Namespace::new(format!("world-{number}"), "character").unwrap()
}

pub fn account(id: i64) -> Actor {
    Actor::new(id).unwrap()
}

pub fn game_master() -> Actor {
    Actor::new("gm").unwrap()
}

pub fn character(id: i64) -> Owner {
    Owner::new("character", id).unwrap()
}

pub fn request() -> RequestId {
    RequestId::new(fastrand::u64(..)).unwrap()
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T>) -> Refusal {
    match result {
        Err(Error::Refused(refusal)) => refusal,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

#[track_caller]
pub fn code<T: std::fmt::Debug>(result: Result<T>) -> &'static str {
    result.unwrap_err().code()
}

#[track_caller]
pub fn number(conn: &mut PgConnection, query: &str) -> i64 {
    diesel::select(sql::<BigInt>(&format!("({query})::bigint"))).get_result(conn).unwrap()
}

#[track_caller]
pub fn text(conn: &mut PgConnection, query: &str) -> String {
    diesel::select(sql::<Text>(&format!("({query})::text"))).get_result(conn).unwrap()
}

/// Runs `work` in a transaction that is rolled back.
pub fn rolled_back<T>(conn: &mut PgConnection, work: impl FnOnce(&mut PgConnection) -> T) -> T {
    conn.test_transaction(|conn| Ok::<_, Error>(work(conn)))
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The old and new name of each change, with `-` for none.
pub fn steps(changes: &[Change]) -> Vec<String> {
    let name = |name: &Option<String>| name.clone().unwrap_or_else(|| "-".to_owned());
    changes
        .iter()
        .map(|change| format!("{} > {}", name(&change.old_name), name(&change.new_name)))
        .collect()
}
