//! The blocking front end.

use diesel::connection::TransactionManager as _;
use diesel::query_dsl::methods::LoadQuery;
use diesel::{Connection, QueryResult, RunQueryDsl as _};

use super::{Op, Row, Statement, Trace};
use crate::types::{Error, Result};

pub(crate) fn run<C, R, T>(conn: &mut C, trace: &Trace, op: Result<Op<R, T>>) -> Result<T>
where
    C: Connection,
    R: Row,
    Statement<R::Sql>: LoadQuery<'static, C, R>,
{
    let _entered = trace.span.enter();
    match op.map_err(|error| trace.fail(error))? {
        Op::Ready(value) => Ok(trace.succeed(value)),
        Op::Ask { must_commit_alone: true, .. } if is_in_transaction(conn)? => {
            Err(trace.fail(Error::InTransaction))
        }
        Op::Ask { statement, decode, .. } => trace.finish(statement.load(conn), decode),
    }
}

/// diesel has no documented way to ask this, and PostgreSQL cannot tell a transaction's first
/// statement from a lone one.
pub(crate) fn is_in_transaction<C: Connection>(conn: &mut C) -> QueryResult<bool> {
    Ok(C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?.is_some())
}
