//! All that the registry asks of a database driver.

use std::time::Duration;

use super::{Columns, Statement};
use crate::types::DriverError;

/// A connection of the driver `D`. The marker `D` keeps one driver's blanket impl from overlapping with another
/// driver's impl.
///
/// Everything above a driver is async and is written once. A blocking driver's futures are ready at once,
/// and `block_on` takes their results.
pub trait Driver<D>: Send {
    /// The driver's own error.
    type Error: DriverError;

    /// The driver's type for this connection inside a transaction.
    type Transaction<'a>: Driver<D, Error = Self::Error>;

    /// The transactions that the driver knows to be open.
    fn nesting(&mut self) -> Result<Nesting, Self::Error>;

    /// Runs one statement, in one round trip once the connection has prepared it.
    fn send_statement(
        &mut self,
        statement: &Statement,
    ) -> impl Future<Output = Result<Vec<Columns>, Self::Error>> + Send;

    /// Runs any number of statements that have no values.
    fn send_script(&mut self, script: &str)
    -> impl Future<Output = Result<(), Self::Error>> + Send;

    /// Runs `work` in a transaction or a savepoint. If the future is dropped, no later call on the
    /// connection may see what `work` did as if it were committed.
    fn transact<T, E: From<Self::Error>>(
        &mut self,
        work: impl AsyncFnOnce(&mut Self::Transaction<'_>) -> Result<T, E>,
    ) -> impl Future<Output = Result<T, E>>;

    /// The database server does the waiting, so that the crate does not need the timer of any async runtime.
    fn pause_for(&mut self, length: Duration) -> impl Future<Output = ()> + Send {
        async move {
            // A connection that fails here fails in the next attempt too, which reports it.
            self.send_script(&format!("SELECT pg_sleep({})", length.as_secs_f64())).await.ok();
        }
    }
}

/// [`Driver::transact`] for the host's work, which may have ignored a failed statement. If an aborted transaction
/// commits, PostgreSQL rolls it back and gives no error. So this sends one more statement first, which fails in that
/// case.
pub(crate) async fn commit_or_fail<C: Driver<D>, D, T, E: From<C::Error>>(
    conn: &mut C,
    work: impl AsyncFnOnce(&mut C::Transaction<'_>) -> Result<T, E>,
) -> Result<T, E> {
    conn.transact(async move |conn| {
        let value = work(conn).await?;
        conn.send_script("SELECT").await?;
        Ok(value)
    })
    .await
}

/// The transactions that a connection has open. Only the driver knows, because PostgreSQL cannot tell a transaction's
/// first statement from a statement outside any transaction.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "diesel"), allow(dead_code, reason = "only diesel has test transactions"))]
pub enum Nesting {
    /// No transaction is open.
    Outside,
    /// A transaction of the host's is open.
    Inside,
    /// Only the transaction of diesel's `begin_test_transaction` is open. It is never committed, and counts as no
    /// transaction.
    Test,
    /// A transaction of the host's is open inside a test transaction.
    InsideTest,
}

impl Nesting {
    pub(crate) fn is_in_transaction(self) -> bool {
        self != Self::Outside
    }

    /// Whether the host's code would be in a transaction even if this were not a test.
    pub(super) fn is_in_hosts_transaction(self) -> bool {
        matches!(self, Self::Inside | Self::InsideTest)
    }

    pub(crate) fn is_in_test(self) -> bool {
        matches!(self, Self::Test | Self::InsideTest)
    }
}

/// The result of a future that only ever waits for a blocking connection.
#[cfg(feature = "diesel")]
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    use std::task::{Context, Poll, Waker};

    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}
