//! The steps of long work, each of which commits by itself.

use std::time::Duration;

use crate::db::{Call, Driver, Op, Routine, Trace, run};
use crate::retry::giving_way;
use crate::types::{Error, Isolation, Namespace, Result};

/// How long a step waits for the writes in progress, on its first attempt. PostgreSQL looks for a deadlock after a
/// second, and might end it by aborting a player's transaction.
const FIRST_WAIT: Duration = Duration::from_millis(750);

/// An import, a move or a wipe.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub(crate) operation: &'static str,
    pub(crate) namespace: &'a Namespace,
    pub(crate) wait_limit: Duration,
}

impl Work<'_> {
    /// Runs one step in its own transaction, whose commit makes a pause visible and lets the work be resumed. The step
    /// runs at READ COMMITTED, whatever the connection's own level is, because it must see the work of the writers that
    /// it waited for. An error of `op` rolls the step back.
    pub(crate) async fn step<C: Driver<D>, D, T>(
        self,
        conn: &mut C,
        routine: &Routine,
        op: impl Fn(Call) -> Op<T> + Copy,
    ) -> Result<T> {
        if conn.nesting()?.is_in_transaction() {
            return Err(Error::InTransaction);
        }
        let attempt = async move |conn: &mut C, number| {
            // Players queue behind a step that waits, and must still have time left after the step has run.
            let op = op(routine.clone().within((FIRST_WAIT * number).min(self.wait_limit / 2)));
            conn.transact(async move |conn| {
                conn.send_script(Isolation::ReadCommitted.statement()).await?;
                run(conn, Trace::new(self.operation, Some(self.namespace)), Ok(op)).await
            })
            .await
        };
        giving_way(conn, attempt).await
    }
}
