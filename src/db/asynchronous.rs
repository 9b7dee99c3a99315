//! The async front end.

use diesel::QueryResult;
use diesel::result::Error as DieselError;
use diesel_async::methods::LoadQuery;
use diesel_async::{AsyncConnection, RunQueryDsl as _, TransactionManager as _};
use tracing::Instrument as _;

use super::{Op, Row, Statement, Trace};
use crate::types::{Error, Isolation, Result};

pub(crate) async fn run<C, R, T>(conn: &mut C, trace: &Trace, op: Result<Op<R, T>>) -> Result<T>
where
    C: AsyncConnection,
    R: Row,
    Statement<R::Sql>: LoadQuery<'static, C, R> + 'static,
{
    match op.map_err(|error| trace.fail(error))? {
        Op::Ready(value) => Ok(trace.succeed(value)),
        Op::Ask { must_commit_alone: true, .. } if is_in_transaction(conn)? => {
            Err(trace.fail(Error::InTransaction))
        }
        Op::Ask { statement, decode, .. } => {
            trace.finish(statement.load(conn).instrument(trace.span.clone()).await, decode)
        }
    }
}

/// `diesel-async` has no documented way to ask this either.
pub(crate) fn is_in_transaction<C: AsyncConnection>(conn: &mut C) -> QueryResult<bool> {
    Ok(C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?.is_some())
}

/// `AsyncConnection::transaction` has a bound that no other crate can name, so it cannot be
/// handed a caller's closure.
pub(crate) async fn transaction<C: AsyncConnection, T, E: From<DieselError>>(
    conn: &mut C,
    isolation: Option<Isolation>,
    work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
) -> Result<T, E> {
    C::TransactionManager::begin_transaction(conn).await?;
    let started = match isolation {
        Some(isolation) => conn.batch_execute(isolation.statement()).await,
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
