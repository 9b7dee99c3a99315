//! The async front end.

use std::ops::ControlFlow;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::result::Error as DieselError;
use diesel_async::{AsyncConnection, RunQueryDsl as _, TransactionManager as _};
use tracing::Instrument as _;

use super::driver::{DieselQuery, DieselRow};
use super::exchange::Exchange;
use super::{Nesting, Op, Trace};
use crate::types::Result;

pub(crate) async fn run<C, T>(conn: &mut C, trace: &Trace, op: Result<Op<T>>) -> Result<T>
where
    C: AsyncConnection<Backend = Pg>,
{
    let mut turn = Exchange::start(trace, op, nesting(conn)?);
    loop {
        let exchange = match turn {
            ControlFlow::Break(result) => return result,
            ControlFlow::Continue(exchange) => exchange,
        };
        let rows = load(exchange.query(), conn).instrument(trace.span.clone()).await;
        turn = exchange.receive(rows);
    }
}

/// Hides diesel's own future, which the compiler cannot prove `Send` inside another while `C` is generic.
fn load<C: AsyncConnection<Backend = Pg>>(
    query: DieselQuery,
    conn: &mut C,
) -> impl Future<Output = QueryResult<Vec<DieselRow>>> + Send {
    query.load(conn)
}

pub(crate) fn nesting<C: AsyncConnection>(conn: &mut C) -> QueryResult<Nesting> {
    let depth = C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?;
    Ok(Nesting::new(depth, C::TransactionManager::is_broken_transaction_manager(conn)))
}

/// `AsyncConnection::transaction` has a bound that no other crate can name, so it cannot be
/// handed a caller's closure.
pub(crate) async fn transaction<C: AsyncConnection, T, E: From<DieselError>>(
    conn: &mut C,
    first_statement: Option<&str>,
    work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
) -> Result<T, E> {
    C::TransactionManager::begin_transaction(conn).await?;
    let started = match first_statement {
        Some(statement) => conn.batch_execute(statement).await,
        None => Ok(()),
    };
    let result = match started {
        Ok(()) => work(conn).await,
        Err(error) => Err(error.into()),
    };

    if result.is_ok() {
        C::TransactionManager::commit_transaction(conn).await?;
    } else {
        // The first error says more, and a failed rollback marks the connection as broken.
        C::TransactionManager::rollback_transaction(conn).await.ok();
    }
    result
}
