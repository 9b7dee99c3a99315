//! Deleting what has lapsed. No guarantee waits for it: it only keeps the tables small.

use std::ops::AddAssign;
use std::time::Duration;

use diesel::connection::LoadConnection;
use diesel::pg::Pg;

use crate::db::{Call, Op, Reply, Trace, call};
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

fn sweep_batch(rules: &Rules, namespace: &Namespace, limit: usize) -> Result<Op<Reply, Swept>> {
    let call = Sweeper::new(rules, namespace).call(limit, Vec::new())?;
    Ok(call.decode(|reply| Ok(read(reply)?.0)).alone())
}

/// What was deleted, and the cursors for the next batch.
fn read(reply: Reply) -> Result<(Swept, Vec<i64>)> {
    let fields = reply.into_fields()?;
    let counts @ [claims, requests, rates, locks, changes, effects, hold_records] =
        fields.numbers()?;
    let cursors = fields.number_list().skip(counts.len()).collect();
    Ok((Swept { claims, requests, rates, locks, changes, effects, hold_records }, cursors))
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

    fn call(&self, limit: usize, cursors: Vec<i64>) -> Result<Call> {
        let call = call!(sweep(&self.namespace, check_limit(limit)?, self.retention, cursors));
        Ok(call.within(self.wait_limit))
    }

    fn run_from(mut self, cursors: Vec<i64>) -> Result<Op<Reply, Swept>> {
        let op = self.call(MAX_LIST_LENGTH, cursors)?.then(|reply| {
            let (swept, cursors) = read(reply)?;
            self.total += swept;
            if swept.filled(MAX_LIST_LENGTH) {
                self.run_from(cursors)
            } else {
                Ok(Op::Ready(self.total))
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
                let op = Sweeper::new($names.rules(namespace), namespace).run_from(Vec::new());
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
