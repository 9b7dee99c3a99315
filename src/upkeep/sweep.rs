//! Deleting what has lapsed. No guarantee waits for it: it only keeps the tables small.

use std::ops::AddAssign;
use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::db::{Call, Driver, Op, Trace, ask, call, composite, record, run};
use crate::reads::namespaces;
use crate::registry::{Rulebook, both_ways, operations};
use crate::types::{MAX_LIST_LENGTH, Namespace, Page, Result, Rules, check_limit};

/// How many rows a sweep deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Swept {
    /// Expired reservations, holds and blocks.
    pub claims: usize,
    /// Records of requests past their lifetime.
    pub requests: usize,
    /// Rate limits that have recovered in full.
    pub rates: usize,
    /// Lock rows that no running transaction needs.
    pub locks: usize,
    /// Changes that left the outbox under [`Rules::with_retention`](crate::Rules::with_retention).
    pub changes: usize,
    /// Marks of [`effect::once`](crate::effect::once) on those changes.
    pub effects: usize,
    /// Records of holds that are older than the retention.
    pub hold_records: usize,
}

impl Swept {
    /// Whether a batch of this size may have left something behind.
    fn filled(self, limit: usize) -> bool {
        [
            self.claims,
            self.requests,
            self.rates,
            self.locks,
            self.changes,
            self.effects,
            self.hold_records,
        ]
        .contains(&limit)
    }
}

impl AddAssign for Swept {
    fn add_assign(&mut self, more: Self) {
        self.claims += more.claims;
        self.requests += more.requests;
        self.rates += more.rates;
        self.locks += more.locks;
        self.changes += more.changes;
        self.effects += more.effects;
        self.hold_records += more.hold_records;
    }
}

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
            // A replay reads its change, so a change outlives its request.
            retention: rules.retention.map(|age| age.max(rules.request_lifetime)),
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
    /// Sweeps every namespace clean, in batches that each commit by themselves. Call it every minute
    /// or so. Each batch goes on where the last one ended, which a loop over
    /// [`sweep_batch`](Self::sweep_batch) cannot do.
    ///
    /// # Errors
    ///
    /// Those of `sweep_batch`. The batches before the error stay done.
    blocking: pub fn sweep<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(&self, conn: &mut C) -> Result<Swept> {
        crate::db::block_on(sweep(&self.rulebook, conn))
    }
    async: pub async fn sweep<C: crate::driver::AsyncConnection<D>, D>(&self, conn: &mut C) -> Result<Swept> {
        sweep(&self.rulebook, conn).await
    }
}

async fn sweep<C: Driver<D>, D>(rulebook: &Rulebook, conn: &mut C) -> Result<Swept> {
    let (mut total, mut last) = (Swept::default(), None);
    loop {
        let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
        let mut namespaces = ask(conn, namespaces(&rulebook.others, page)?).await?;
        for namespace in &namespaces {
            let op = Sweeper::new(rulebook.rules(namespace), namespace).run_from(&Cursors::START);
            total += run(conn, Trace::new("sweep", Some(namespace)), op).await?;
        }
        if namespaces.len() < MAX_LIST_LENGTH {
            return Ok(total);
        }
        last = namespaces.pop();
    }
}
