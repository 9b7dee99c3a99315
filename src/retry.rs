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

use crate::db::{Driver, Nesting, commit_or_fail};
use crate::driver::is_conflict;
use crate::registry::both_ways;
pub use crate::types::Isolation;
use crate::types::{DriverError, Error, Result, random};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// An error that can tell whether its transaction lost to a concurrent transaction.
///
/// Implement it for the host's error type by asking the [`Error`] or the driver's error inside.
pub trait MaybeConflict {
    /// Whether it is a deadlock or a serialization failure.
    fn is_conflict(&self) -> bool;
}

impl MaybeConflict for Error {
    fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict(_))
    }
}

/// The error of diesel, sqlx or tokio-postgres.
impl<E: DriverError> MaybeConflict for E {
    fn is_conflict(&self) -> bool {
        self.lost_to_a_rival()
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
    std::iter::successors(Some(error), |cause| cause.source()).any(is_conflict)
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

    /// Runs each attempt at this level. If there is an outer transaction, it must be at this level or a stricter level,
    /// or the result is [`Error::WeakerIsolation`]. A test transaction keeps its own level.
    pub fn with_isolation(mut self, isolation: Isolation) -> Self {
        self.isolation = Some(isolation);
        self
    }

    both_ways! {
        /// Runs `work` in a transaction, and runs it again if the transaction loses to a concurrent transaction. `work`
        /// must have no effect outside the database. An async `work` is cloned for each attempt, so let it borrow what
        /// it needs.
        ///
        /// Inside an outer transaction, `work` runs only once, in a savepoint. After a conflict, only starting the
        /// outer transaction again can help.
        ///
        /// If the future of the async form is dropped, as by a timeout, its transaction is rolled back, unless the
        /// commit was already sent. On diesel-async, any outer transaction is rolled back too, and the connection then
        /// answers [`ConnectionLost`](Error::ConnectionLost) until its pool replaces it.
        ///
        /// # Errors
        ///
        /// The last attempt's error. If `work` ignores a failed statement, the transaction cannot commit, and that is
        /// an error too.
        blocking: pub fn transaction<C, T, E>(
            self,
            conn: &mut C,
            work: impl FnMut(&mut C) -> Result<T, E>,
        ) -> Result<T, E>
        where
            C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
            E: From<diesel::result::Error> + MaybeConflict,
        {
            let work = std::cell::RefCell::new(work);
            crate::db::block_on(self.run(conn, async |conn: &mut C| work.borrow_mut()(conn)))
        }
        async: pub async fn transaction_async<C, D, T, E>(
            self,
            conn: &mut C,
            work: impl AsyncFnOnce(&mut C::Transaction<'_>) -> Result<T, E> + Clone,
        ) -> Result<T, E>
        where
            C: crate::driver::AsyncConnection<D>,
            E: From<C::Error> + MaybeConflict,
        {
            self.run(conn, work).await
        }
    }

    async fn run<C: Driver<D>, D, T, E: From<C::Error> + MaybeConflict>(
        self,
        conn: &mut C,
        work: impl AsyncFnOnce(&mut C::Transaction<'_>) -> Result<T, E> + Clone,
    ) -> Result<T, E> {
        let nesting = conn.nesting()?;
        let mut pauses = self.pauses(nesting);
        loop {
            let (opening, work) = (self.opening(nesting), work.clone());
            let attempt = commit_or_fail(conn, async move |conn| {
                if let Some(statement) = opening {
                    conn.send_script(&statement).await?;
                }
                work(conn).await
            });
            let longest = match (attempt.await, pauses.next()) {
                (Err(error), Some(longest)) if error.is_conflict() => longest,
                (result, _) => return result,
            };
            conn.pause_for(random::between(Duration::ZERO, longest).unwrap_or(longest)).await;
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

/// Retries work that players queue behind, and that therefore gives up soon when it must wait. Each attempt gets its
/// number, counting from 1. The pause between attempts lets the players that queued behind one attempt finish before
/// the next.
pub(crate) async fn giving_way<C: Driver<D>, D, T>(
    conn: &mut C,
    attempt: impl AsyncFnOnce(&mut C, u32) -> Result<T> + Clone,
) -> Result<T> {
    const ATTEMPTS: u32 = 8;

    for number in 1..ATTEMPTS {
        match attempt.clone()(conn, number).await {
            Err(Error::LockTimeout(_) | Error::Conflict(_)) => {}
            result => return result,
        }
        conn.pause_for(random::between(Duration::from_millis(500), Duration::from_secs(1))?).await;
    }
    attempt(conn, ATTEMPTS).await
}
