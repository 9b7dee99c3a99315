//! The blocking front end.

use std::ops::ControlFlow;

use diesel::connection::{LoadConnection, TransactionManager as _};
use diesel::pg::Pg;
use diesel::{Connection, QueryResult, RunQueryDsl as _};

use super::exchange::Exchange;
use super::{Nesting, Op, Trace};
use crate::types::Result;

pub(crate) fn run<C, T>(conn: &mut C, trace: &Trace, op: Result<Op<T>>) -> Result<T>
where
    C: LoadConnection<Backend = Pg>,
{
    let _entered = trace.span.enter();
    let mut turn = Exchange::start(trace, op, nesting(conn)?);
    loop {
        let exchange = match turn {
            ControlFlow::Break(result) => return result,
            ControlFlow::Continue(exchange) => exchange,
        };
        let rows = exchange.query().load(conn);
        turn = exchange.receive(rows);
    }
}

pub(crate) fn nesting<C: Connection>(conn: &mut C) -> QueryResult<Nesting> {
    let depth = C::TransactionManager::transaction_manager_status_mut(conn).transaction_depth()?;
    Ok(Nesting::new(depth, C::TransactionManager::is_broken_transaction_manager(conn)))
}
