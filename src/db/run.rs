//! The course of one operation, on any driver.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use tracing::Instrument as _;

use super::op::Place;
use super::{Columns, Driver, Nesting, Op, Statement, Trace};
use crate::types::{DriverError as _, Error, Result};

/// Runs an operation, and records in its span how it ended.
pub(crate) async fn run<C: Driver<D>, D, T>(
    conn: &mut C,
    trace: Trace,
    op: Result<Op<T>>,
) -> Result<T> {
    let result = async { answer(conn, op?).await }.instrument(trace.span.clone()).await;
    trace.record(result.as_ref().map_or_else(Error::code, |(_, outcome)| outcome));
    result.map(|(value, _)| value)
}

/// Runs an operation that is a step of another, and so has no span.
pub(crate) async fn ask<C: Driver<D>, D, T>(conn: &mut C, op: Op<T>) -> Result<T> {
    Ok(answer(conn, op).await?.0)
}

async fn answer<C: Driver<D>, D, T>(conn: &mut C, op: Op<T>) -> Result<(T, &'static str)> {
    let mut op = op;
    loop {
        let question = match op {
            Op::Ready(value, outcome) => return Ok((value, outcome)),
            Op::Ask(question) => question,
        };
        let nesting = conn.nesting()?;
        let rows = match question.place {
            Place::Alone if nesting.is_in_hosts_transaction() => return Err(Error::InTransaction),
            Place::OutsideTests if nesting.is_in_test() => Vec::new(),
            _ => send(conn, &question.statement, question.wait_limit, nesting).await?,
        };
        op = (question.then)(rows)?;
    }
}

/// A statement outside a transaction runs at the database's default isolation level, which it cannot change. So after a
/// conflict it is sent again. It then sees the transaction that it lost to, as it would have under READ COMMITTED.
async fn send<C: Driver<D>, D>(
    conn: &mut C,
    statement: &Statement,
    wait_limit: Duration,
    nesting: Nesting,
) -> Result<Vec<Columns>> {
    let (first_sent, mut conflict, mut attempt) = (Instant::now(), None, Cow::Borrowed(statement));
    loop {
        let error = match (conn.send_statement(&attempt).await, conflict) {
            (Ok(rows), _) => return Ok(rows),
            // The host began a transaction that its driver does not know of.
            (Err(error), Some(conflict)) if error.is_in_failed_transaction() => {
                return Err(conflict);
            }
            (Err(error), _) => Error::from_own_query(error),
        };

        let spent = first_sent.elapsed();
        let may_send_again = !nesting.is_in_transaction() && spent < wait_limit;
        if !(may_send_again && matches!(error, Error::Conflict(_))) {
            return Err(error);
        }
        attempt = Cow::Owned(statement.having_spent(spent));
        conflict = Some(error);
    }
}
