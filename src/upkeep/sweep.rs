//! Deleting what has lapsed. No guarantee depends on the sweep. It only keeps the tables small.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::retention::retention;
use crate::db::{Call, Driver, Op, Trace, ask, call, composite, record, run};
use crate::reads::namespaces;
use crate::registry::{Rulebook, both_ways, operations};
use crate::types::{Error, MAX_LIST_LENGTH, Namespace, Page, Result, Rules, Swept, check_limit};

operations! {
    /// Deletes up to `limit` lapsed rows of each sort in one namespace. It skips rows that are in
    /// use, so any number of servers may run it at once.
    ///
    /// # Errors
    ///
    /// A limit above [`MAX_LIST_LENGTH`]; [`InTransaction`](crate::Error::InTransaction).
    fn sweep_batch(&self, namespace: &Namespace, limit: usize) -> Swept {
        in namespace => sweep_batch(self.rules(namespace), namespace, limit)
    }
}

fn sweep_batch(rules: &Rules, namespace: &Namespace, limit: usize) -> Result<Op<Swept>> {
    let call = Sweeper::new(rules, namespace).call(limit, &Cursors::START)?;
    Ok(call.row(|batch: Batch| Ok(batch.swept)).alone())
}

record! { Swept { claims, requests, rates, locks, changes, effects, hold_records } }

record! {
    /// Where a batch starts in each table, or `None` where there is no more.
    struct Cursors {
        claims: Option<DateTime<Utc>>,
        requests: Option<DateTime<Utc>>,
        rates: Option<DateTime<Utc>>,
        locks: Option<i64>,
        effects: i64,
        hold_records: Option<DateTime<Utc>>,
    }
}

impl Cursors {
    const START: Self = {
        let time = Some(DateTime::<Utc>::MIN_UTC);
        Self {
            claims: time,
            requests: time,
            rates: time,
            locks: Some(i64::MIN),
            effects: 0,
            hold_records: time,
        }
    };
}

record! {
    struct Batch {
        swept: Swept,
        cursors: Cursors,
    }
}

/// The sweep of one namespace.
struct Sweeper {
    namespace: Namespace,
    retention: Option<Duration>,
    wait_limit: Duration,
    total: Swept,
}

impl Sweeper {
    fn new(rules: &Rules, namespace: &Namespace) -> Self {
        Self {
            namespace: namespace.clone(),
            retention: retention(rules),
            wait_limit: rules.wait_limit,
            total: Swept::default(),
        }
    }

    fn call(&self, limit: usize, from: &Cursors) -> Result<Call> {
        let Cursors { claims, requests, rates, locks, effects, hold_records } = *from;
        let call = call!(sweep(
            namespace = &self.namespace,
            limit = check_limit(limit)?,
            retention = self.retention,
            from = composite!(sweep_cursors(claims, requests, rates, locks, effects, hold_records)),
        ));
        Ok(call.within(self.wait_limit))
    }

    fn run_from(mut self, cursors: &Cursors) -> Result<Op<Swept>> {
        let op = self.call(MAX_LIST_LENGTH, cursors)?.then(|Batch { swept, cursors }| {
            self.total += swept;
            if swept.filled(MAX_LIST_LENGTH) {
                self.run_from(&cursors)
            } else {
                Ok(Op::ready(self.total))
            }
        });
        Ok(op.alone())
    }
}

both_ways! {
    methods
    /// Deletes everything that has lapsed in every namespace, in batches that each commit by themselves. Call it every
    /// minute or so. Each batch goes on where the last one ended, which a loop over [`sweep_batch`](Self::sweep_batch)
    /// cannot do.
    ///
    /// # Errors
    ///
    /// [`Unswept`](Error::Unswept) when another transaction had some namespaces locked. All the other namespaces are
    /// still swept. After any other error of `sweep_batch`, the batches before it stay done.
    blocking: pub fn sweep<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(&self, conn: &mut C) -> Result<Swept> {
        crate::db::block_on(sweep(&self.rulebook, conn))
    }
    async: pub async fn sweep<C: crate::driver::AsyncConnection<D>, D>(&self, conn: &mut C) -> Result<Swept> {
        sweep(&self.rulebook, conn).await
    }
}

async fn sweep<C: Driver<D>, D>(rulebook: &Rulebook, conn: &mut C) -> Result<Swept> {
    let (mut swept, mut locked, mut last) = (Swept::default(), Vec::new(), None);
    loop {
        let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
        let namespaces = ask(conn, namespaces(&rulebook.others, page)?).await?;
        for namespace in &namespaces {
            let op = Sweeper::new(rulebook.rules(namespace), namespace).run_from(&Cursors::START);
            match run(conn, Trace::new("sweep", Some(namespace)), op).await {
                Ok(more) => swept += more,
                Err(Error::LockTimeout(_) | Error::Conflict(_)) => locked.push(namespace.clone()),
                Err(error) => return Err(error),
            }
        }
        last = namespaces.get(MAX_LIST_LENGTH - 1).cloned();
        if last.is_none() {
            return if locked.is_empty() {
                Ok(swept)
            } else {
                Err(Error::Unswept { locked, swept })
            };
        }
    }
}
