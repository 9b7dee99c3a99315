//! A client's connections, which carry on after any fault.

use std::time::{Duration, SystemTime};

use diesel::{Connection as _, PgConnection};
use name_registry::{Error, Namespace, Result};

use crate::game::{Database, Game, WAIT_LIMIT};
use crate::log::{Entry, Log};

/// For the call's own work, on a machine that has far more clients than cores.
const TIME_TO_WORK: Duration = Duration::from_secs(1);

/// A connection that is made again after it breaks.
pub struct Link<'a> {
    game: &'a Game,
    log: &'a Log,
    database: Database,
    conn: Option<PgConnection>,
}

impl<'a> Link<'a> {
    pub fn new(game: &'a Game, log: &'a Log, database: Database) -> Self {
        Self { game, log, database, conn: None }
    }

    /// Calls until the answer is certain, as a client does that has had no reply.
    pub fn call<T>(&mut self, mut call: impl FnMut(&mut PgConnection) -> Result<T>) -> Result<T> {
        for _ in 0..1000 {
            let Some(mut conn) = self.take_connection() else { continue };
            let result = call(&mut conn);
            let error = result.as_ref().err();
            self.log.count(error.map_or("ok", Error::code));

            match error {
                Some(Error::ConnectionLost(_)) => continue,
                Some(error) if error.is_retryable() => {
                    self.conn = Some(conn);
                    continue;
                }
                None | Some(Error::Refused(_) | Error::AlreadyCreated(_) | Error::LeaseLost) => {}
                Some(Error::Merged { into, .. }) if *into == self.game.home => {}
                Some(Error::Moved { namespace, .. }) if *namespace == self.game.roaming => {}
                Some(other) => self.log.write(&Entry::Unexpected(format!("{other:?}"))),
            }
            self.conn = Some(conn);
            return result;
        }
        self.give_up("a call never got an answer")
    }

    /// For one call that a player waits for.
    pub fn call_in_time<T>(&mut self, call: impl Fn(&mut PgConnection) -> Result<T>) -> Result<T> {
        let log = self.log;
        self.call(|conn| in_time(log, || call(conn)))
    }

    pub fn transaction<T>(
        &mut self,
        mut work: impl FnMut(&mut PgConnection) -> Result<T>,
    ) -> Result<T> {
        self.call(|conn| conn.transaction(&mut work))
    }

    /// For a call to two databases. Its error does not say which connection broke, so both are made
    /// again.
    pub fn call_with<T>(
        &mut self,
        other: &mut Self,
        mut call: impl FnMut(&mut PgConnection, &mut PgConnection) -> Result<T>,
    ) -> Result<T> {
        self.call(|conn| {
            let mut second = other
                .take_connection()
                .ok_or_else(|| Error::ConnectionLost("the server is down".into()))?;
            let result = call(conn, &mut second);
            other.conn = (!matches!(result, Err(Error::ConnectionLost(_)))).then_some(second);
            result
        })
    }

    fn give_up(&self, why: &str) -> ! {
        self.log.write(&Entry::Unexpected(why.to_owned()));
        std::process::exit(1)
    }

    fn take_connection(&mut self) -> Option<PgConnection> {
        let conn = self.conn.take().or_else(|| self.game.connect(self.database).ok());
        if conn.is_none() {
            std::thread::sleep(Duration::from_millis(30));
        }
        conn
    }
}

/// A link to each database, and where this client believes the roaming world to be.
pub struct Links<'a> {
    game: &'a Game,
    each: [Link<'a>; 3],
    roaming_database: Database,
}

impl<'a> Links<'a> {
    pub fn new(game: &'a Game, log: &'a Log) -> Self {
        let each = Database::ALL.map(|database| Link::new(game, log, database));
        Self { game, each, roaming_database: Database::East }
    }

    pub fn to(&mut self, database: Database) -> &mut Link<'a> {
        &mut self.each[database as usize]
    }

    pub fn database_of(&self, namespace: &Namespace) -> Database {
        if *namespace == self.game.roaming { self.roaming_database } else { Database::Authority }
    }

    pub fn guess_roaming_database(&mut self, random: &mut fastrand::Rng) {
        self.roaming_database = if random.bool() { Database::East } else { Database::West };
    }

    /// Calls the namespace's database, and turns to another when it says that the namespace has
    /// moved.
    pub fn follow<T>(
        &mut self,
        namespace: &Namespace,
        mut call: impl FnMut(&mut Link<'a>) -> Result<T>,
    ) -> Result<T> {
        for _ in 0..10 {
            match call(self.to(self.database_of(namespace))) {
                Err(Error::Moved { database, .. }) => {
                    self.roaming_database = Database::named(database.as_str())
                }
                answer => return answer,
            }
        }
        self.each[0].give_up("each database says that the other has the world")
    }
}

pub fn in_time<T>(log: &Log, call: impl FnOnce() -> T) -> T {
    let (from, result) = (SystemTime::now(), call());
    let took = from.elapsed().unwrap_or_default();
    if took > WAIT_LIMIT + TIME_TO_WORK {
        log.write(&Entry::Slow { from, took });
    }
    result
}
