//! The blocking front end.

use diesel::connection::TransactionManager as _;
use diesel::query_dsl::methods::LoadQuery;
use diesel::{Connection, QueryResult};
use tracing::Span;

use super::op::{self, Op, Row, Statement};
use crate::{Error, Result};

pub(crate) fn run<C, R, T>(conn: &mut C, span: &Span, op: Result<Op<R, T>>) -> Result<T>
where
    C: Connection,
    R: Row,
    Statement<R::Sql>: LoadQuery<'static, C, R>,
{
    let _entered = span.enter();
    match op.map_err(|error| op::fail(span, error))? {
        Op::Ready(value) => Ok(op::succeed(span, value)),
        Op::Ask { must_commit_alone: true, .. } if is_in_transaction(conn)? => {
            Err(op::fail(span, Error::InTransaction))
        }
        Op::Ask { statement, decode, .. } => {
            op::finish(span, statement.internal_load(conn).and_then(Iterator::collect), decode)
        }
    }
}

pub(crate) fn is_in_transaction<C: Connection>(conn: &mut C) -> QueryResult<bool> {
    Ok(C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?.is_some())
}
