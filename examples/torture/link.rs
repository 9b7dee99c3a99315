//! A client's connection, which carries on after any fault.

use std::time::{Duration, SystemTime};

use diesel::PgConnection;
use name_registry::{Error, Result};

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
            let Some(mut conn) = self.conn.take().or_else(|| self.game.connect(self.database).ok())
            else {
                std::thread::sleep(Duration::from_millis(30));
                continue;
            };
            let result = call(&mut conn);
            let error = result.as_ref().err();
            self.log.write(&Entry::Call(error.map_or("ok", Error::code).to_owned()));

            match error {
                Some(Error::ConnectionLost(_)) => continue,
                Some(error) if error.is_retryable() => {
                    self.conn = Some(conn);
                    continue;
                }
                None | Some(Error::Refused(_) | Error::AlreadyCreated(_) | Error::LeaseLost) => {}
                Some(Error::Merged { into, .. }) if *into == self.game.home => {}
                Some(other) => self.log.write(&Entry::Unexpected(format!("{other:?}"))),
            }
            self.conn = Some(conn);
            return result;
        }
        self.log.write(&Entry::Unexpected("a call never got an answer".to_owned()));
        std::process::exit(1)
    }

    /// For one call that a player waits for.
    pub fn call_in_time<T>(&mut self, call: impl Fn(&mut PgConnection) -> Result<T>) -> Result<T> {
        let log = self.log;
        self.call(|conn| in_time(log, || call(conn)))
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
