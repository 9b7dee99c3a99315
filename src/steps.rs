//! The steps of long work, each of which commits by itself.

use std::time::Duration;

use crate::db::{Call, Driver, Op, Routine, Trace, run};
use crate::retry::giving_way;
use crate::types::{Error, Isolation, Namespace, Result};

/// How long a step waits for the writers in flight at first. PostgreSQL looks for a deadlock after a
/// second, and might end it at a player's cost.
const FIRST_WAIT: Duration = Duration::from_millis(750);

/// An import, a move or a wipe.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub(crate) operation: &'static str,
    pub(crate) namespace: &'a Namespace,
    pub(crate) wait_limit: Duration,
}

impl Work<'_> {
    /// A commit makes a pause visible and the work resumable. A step must see what the writers that it waited
    /// for did, whatever the connection's own isolation level is. An error of `op` rolls it back.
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
            // Players queue behind a step that waits, and must have time left when it has run.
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
