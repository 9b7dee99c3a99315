//! Running a host's transaction again after a deadlock or a serialization failure.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
//! # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
//! use name_registry::retry::{Isolation, Retry};
//!
//! let subject = Subject::existing(world, account, &Owner::new("character", 1001)?);
//! let request_id = RequestId::new(1)?;
//!
//! let outcome = Retry::default().with_isolation(Isolation::Serializable).transaction(conn, |conn| {
//!     names.claim(conn, &subject, "Mira", &request_id)
//! })?;
//! assert!(outcome.is_applied());
//! # Ok(()) }) }
//! ```

use std::time::Duration;

use diesel::Connection;
use diesel::pg::Pg;
use diesel::result::Error as DieselError;

use crate::db::{Nesting, blocking};
pub use crate::types::Isolation;
use crate::types::{Error, Result, is_conflict, random};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// An error that can tell whether its transaction lost to a concurrent one.
///
/// Implement it for the host's error type by asking the [`Error`] or diesel error inside.
pub trait MaybeConflict {
    /// Whether it is a deadlock or a serialization failure.
    fn is_conflict(&self) -> bool;
}

impl MaybeConflict for Error {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict(_))
    }
}

impl MaybeConflict for DieselError {
    fn is_conflict(&self) -> bool {
        is_conflict(self)
    }
}

impl MaybeConflict for Box<dyn std::error::Error> {
    fn is_conflict(&self) -> bool {
        is_caused_by_conflict(self.as_ref())
    }
}

impl MaybeConflict for Box<dyn std::error::Error + Send + Sync> {
    fn is_conflict(&self) -> bool {
        is_caused_by_conflict(self.as_ref())
    }
}

fn is_caused_by_conflict(error: &(dyn std::error::Error + 'static)) -> bool {
    std::iter::successors(Some(error), |cause| cause.source()).any(|cause| {
        cause.downcast_ref().is_some_and(Error::is_conflict)
            || cause.downcast_ref().is_some_and(is_conflict)
    })
}

/// How to run a transaction: by default at the connection's isolation level, up to 8 times.
///
/// It pauses for a random time between attempts, up to 5 ms at first and doubling to 250 ms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Retry {
    retries: u32,
    isolation: Option<Isolation>,
}

impl Default for Retry {
    fn default() -> Self {
        Self { retries: 7, isolation: None }
    }
}

impl Retry {
    /// How many more attempts may follow the first.
    pub fn with_retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Runs each attempt at this level. Inside an outer transaction, that must be at this level or
    /// a stricter one, or the result is [`Error::WeakerIsolation`]. A test transaction keeps its own level.
    pub fn with_isolation(mut self, isolation: Isolation) -> Self {
        self.isolation = Some(isolation);
        self
    }

    /// Runs `work` in a transaction, and again if that loses to a concurrent one. `work` must have
    /// no effect outside the database.
    ///
    /// Inside an outer transaction it runs once, in a savepoint: only starting the outer one again
    /// can help.
    ///
    /// # Errors
    ///
    /// The last attempt's error.
    pub fn transaction<C, T, E>(
        self,
        conn: &mut C,
        mut work: impl FnMut(&mut C) -> Result<T, E>,
    ) -> Result<T, E>
    where
        C: Connection<Backend = Pg>,
        E: From<DieselError> + MaybeConflict,
    {
        let nesting = blocking::nesting(conn)?;
        let (mut pauses, opening) = (self.pauses(nesting), self.opening(nesting));
        loop {
            let result = conn.transaction(|conn| {
                if let Some(statement) = &opening {
                    conn.batch_execute(statement)?;
                }
                work(conn)
            });
            match pauses.next() {
                Some(longest) if result.as_ref().is_err_and(E::is_conflict) => {
                    std::thread::sleep(jitter(longest));
                }
                _ => return result,
            }
        }
    }

    /// [`transaction`](Self::transaction) for a `diesel-async` connection on tokio. Each attempt
    /// runs a clone of `work`, so let it borrow what it needs.
    ///
    /// # Errors
    ///
    /// The last attempt's error.
    #[cfg(feature = "async")]
    pub async fn transaction_async<C, T, E>(
        self,
        conn: &mut C,
        work: impl AsyncFnOnce(&mut C) -> Result<T, E> + Clone,
    ) -> Result<T, E>
    where
        C: diesel_async::AsyncConnection<Backend = Pg>,
        E: From<DieselError> + MaybeConflict,
    {
        use crate::db::asynchronous;

        let nesting = asynchronous::nesting(conn)?;
        let (mut pauses, opening) = (self.pauses(nesting), self.opening(nesting));
        loop {
            let result = asynchronous::transaction(conn, opening.as_deref(), work.clone()).await;
            match pauses.next() {
                Some(longest) if result.as_ref().is_err_and(E::is_conflict) => {
                    tokio::time::sleep(jitter(longest)).await;
                }
                _ => return result,
            }
        }
    }

    /// The first statement of each attempt.
    fn opening(self, nesting: Nesting) -> Option<String> {
        let isolation = self.isolation.filter(|_| !nesting.is_in_test())?;
        if nesting.is_in_transaction() {
            isolation.check()
        } else {
            Some(isolation.statement().to_owned())
        }
    }

    /// The longest pause before each retry.
    fn pauses(self, nesting: Nesting) -> impl Iterator<Item = Duration> {
        let retries = if nesting.is_in_transaction() { 0 } else { self.retries };
        (0..retries)
            .map(|retry| FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(retry)).min(LONGEST_PAUSE))
    }
}

fn jitter(longest: Duration) -> Duration {
    random::between(Duration::ZERO, longest).unwrap_or(longest)
}

/// For work that players queue behind, and that therefore gives way soon when it must wait. Each
/// attempt gets its number, from 1. The players that queued behind one get through before the next.
pub(crate) fn giving_way<T>(mut attempt: impl FnMut(u32) -> Result<T>) -> Result<T> {
    const ATTEMPTS: u32 = 8;

    for number in 1..ATTEMPTS {
        match attempt(number) {
            Err(Error::LockTimeout(_) | Error::Conflict(_)) => {
                let (shortest, longest) = (Duration::from_millis(500), Duration::from_secs(1));
                std::thread::sleep(random::between(shortest, longest)?);
            }
            result => return result,
        }
    }
    attempt(ATTEMPTS)
}
