//! The blocking front end.

use std::ops::ControlFlow;

use diesel::connection::TransactionManager as _;
use diesel::query_dsl::methods::LoadQuery;
use diesel::{Connection, QueryResult, RunQueryDsl as _};

use super::exchange::Exchange;
use super::{Op, Row, Statement, Trace};
use crate::types::Result;

pub(crate) fn run<C, R, T>(conn: &mut C, trace: &Trace, op: Result<Op<R, T>>) -> Result<T>
where
    C: Connection,
    R: Row,
    Statement<R::Sql>: LoadQuery<'static, C, R>,
{
    let _entered = trace.span.enter();
    let mut turn = Exchange::start(trace, op, is_in_transaction(conn)?);
    loop {
        let exchange = match turn {
            ControlFlow::Break(result) => return result,
            ControlFlow::Continue(exchange) => exchange,
        };
        let rows = exchange.statement().load(conn);
        turn = exchange.receive(rows);
    }
}

/// diesel has no documented way to ask this, and PostgreSQL cannot tell a transaction's first
/// statement from a lone one.
pub(crate) fn is_in_transaction<C: Connection>(conn: &mut C) -> QueryResult<bool> {
    Ok(C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?.is_some())
}
