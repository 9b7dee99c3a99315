//! Deleting what has lapsed. No guarantee waits for it: it only keeps the tables small.

use std::ops::AddAssign;
use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::connection::LoadConnection;
use diesel::pg::Pg;

use crate::db::{Call, Op, Trace, call, composite, record};
use crate::registry::{PgNameRegistry, operations};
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

/// The loop of `sweep`, with or without `await`.
macro_rules! sweep_everything {
    ($names:ident, $conn:ident, $front_end:ident $(, $wait:tt)?) => {{
        let mut total = Swept::default();
        let mut last = None;
        loop {
            let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
            let mut namespaces = $names.namespaces($conn, page)$(.$wait)??;
            for namespace in &namespaces {
                let trace = Trace::new("sweep", Some(namespace));
                let op = Sweeper::new($names.rules(namespace), namespace).run_from(&Cursors::START);
                total += crate::db::$front_end::run($conn, &trace, op)$(.$wait)??;
            }
            if namespaces.len() < MAX_LIST_LENGTH {
                return Ok(total);
            }
            last = namespaces.pop();
        }
    }};
}

impl PgNameRegistry {
    /// Sweeps every namespace clean, in batches that each commit by themselves. Call it every minute
    /// or so. Each batch goes on where the last one ended, which a loop over
    /// [`sweep_batch`](Self::sweep_batch) cannot do.
    ///
    /// # Errors
    ///
    /// Those of `sweep_batch`. The batches before the error stay done.
    pub fn sweep<C: LoadConnection<Backend = Pg>>(&self, conn: &mut C) -> Result<Swept> {
        sweep_everything!(self, conn, blocking)
    }
}

#[cfg(feature = "async")]
impl crate::AsyncPgNameRegistry {
    /// [`sweep`](PgNameRegistry::sweep) on a `diesel-async` connection.
    ///
    /// # Errors
    ///
    /// The same.
    pub async fn sweep<C: diesel_async::AsyncConnection<Backend = Pg>>(
        &self,
        conn: &mut C,
    ) -> Result<Swept> {
        sweep_everything!(self, conn, asynchronous, await)
    }
}
