//! diesel-async. It has the statements, rows and errors of diesel.

use std::task::{Context, Waker};

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::result::Error;
use diesel_async::{AsyncConnection, RunQueryDsl as _, TransactionManager as _};

use super::DieselAsync;
use super::diesel::{Query, Row, nesting};
use crate::db::{Columns, Driver, Nesting, Statement};

impl<C: AsyncConnection<Backend = Pg>> super::AsyncConnection<DieselAsync> for C {}

impl<C: AsyncConnection<Backend = Pg>> Driver<DieselAsync> for C {
    type Error = Error;
    type Transaction<'a> = C;

    fn nesting(&mut self) -> QueryResult<Nesting> {
        let is_broken = C::TransactionManager::is_broken_transaction_manager(self);
        nesting(C::TransactionManager::transaction_manager_status_mut(self), is_broken)
    }

    fn send_statement(
        &mut self,
        statement: &Statement,
    ) -> impl Future<Output = QueryResult<Vec<Columns>>> + Send {
        let rows = load(Query(statement), self);
        async { Ok(rows.await?.into_iter().map(|Row(columns)| columns).collect()) }
    }

    fn send_script(&mut self, script: &str) -> impl Future<Output = QueryResult<()>> + Send {
        self.batch_execute(script)
    }

    /// diesel-async's own `transaction` stays open when its future is dropped.
    async fn transact<T, E: From<Error>>(
        &mut self,
        work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
    ) -> Result<T, E> {
        let nesting = self.nesting()?;
        let mut guard = RollBackIfDropped { conn: self, nesting, is_over: false };
        let result = guard.run(work).await;
        guard.is_over = true;
        result
    }
}

/// Hides diesel's own future, which the compiler cannot prove `Send` inside another while `C` is generic.
fn load<C: AsyncConnection<Backend = Pg>>(
    query: Query<'_>,
    conn: &mut C,
) -> impl Future<Output = QueryResult<Vec<Row>>> + Send {
    query.load(conn)
}

struct RollBackIfDropped<'a, C: AsyncConnection> {
    conn: &'a mut C,
    /// What was open before this transaction.
    nesting: Nesting,
    is_over: bool,
}

impl<C: AsyncConnection> RollBackIfDropped<'_, C> {
    async fn run<T, E: From<Error>>(
        &mut self,
        work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
    ) -> Result<T, E> {
        C::TransactionManager::begin_transaction(self.conn).await?;
        let result = work(self.conn).await;
        if result.is_ok() {
            C::TransactionManager::commit_transaction(self.conn).await?;
        } else {
            // The first error says more, and a failed rollback marks the connection as broken.
            C::TransactionManager::rollback_transaction(self.conn).await.ok();
        }
        result
    }
}

impl<C: AsyncConnection> Drop for RollBackIfDropped<'_, C> {
    fn drop(&mut self) {
        if self.is_over {
            return;
        }
        // If the host is still inside its own transaction, its next statements must not be committed one by one.
        let rollback =
            if self.nesting.is_in_transaction() { "ROLLBACK AND CHAIN" } else { "ROLLBACK" };
        // One poll hands the statement to the connection's task, and the rollback then frees the locks.
        let context = &mut Context::from_waker(Waker::noop());
        drop(std::pin::pin!(self.conn.batch_execute(rollback)).poll(context));
        // `drop` cannot wait for the answer. So mark the connection as broken: it commits nothing more, and its pool
        // discards it.
        C::TransactionManager::transaction_manager_status_mut(self.conn).set_in_error();
    }
}
