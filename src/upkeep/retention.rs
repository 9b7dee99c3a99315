//! Which history has outlived its retention.

use std::time::Duration;

use crate::db::{Op, call, record};
use crate::registry::operations;
use crate::types::{Change, Namespace, Rules};

const SAMPLE_SIZE: i32 = 10;

/// The history of a namespace that the next [`sweep`](crate::PgNameRegistry::sweep) would delete.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ExpiredHistory {
    /// For how long history is kept. That is never less than a request's lifetime.
    pub retention: Duration,
    /// How many changes it would delete at most. A few changes stay for as long as a merge, a notice or an imported
    /// look-alike needs them.
    pub changes: u64,
    /// How many records of holds it would delete.
    pub hold_records: u64,
    /// The oldest ten of those changes.
    pub sample: Vec<Change>,
}

operations! {
    /// What [retention](Rules::with_retention) would make a sweep delete now, or `None` if the rules keep history
    /// permanently. It changes nothing, so call it to try new rules before you sweep with them. Like the sweep, it
    /// accepts any namespace, even one whose scope or class the registry does not list.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn expired_history(&self, namespace: &Namespace) -> Option<ExpiredHistory> {
        expired_history(self.rules(namespace), namespace)
    }
}

/// A replay reads its change, so a change is kept at least as long as its request.
pub(super) fn retention(rules: &Rules) -> Option<Duration> {
    rules.retention.map(|age| age.max(rules.request_lifetime))
}

record! {
    struct ExpiredRow {
        changes: Option<u64>,
        hold_records: Option<u64>,
        change: Option<Change>,
    }
}

fn expired_history(rules: &Rules, namespace: &Namespace) -> Op<Option<ExpiredHistory>> {
    let Some(retention) = retention(rules) else { return Op::ready(None) };
    let call =
        call!(expired_history(namespace = namespace, retention = retention, limit = SAMPLE_SIZE));
    call.within(rules.wait_limit).rows(move |rows: Vec<ExpiredRow>| {
        Ok(Some(ExpiredHistory {
            retention,
            changes: rows.iter().filter_map(|row| row.changes).sum(),
            hold_records: rows.iter().filter_map(|row| row.hold_records).sum(),
            sample: rows.into_iter().filter_map(|row| row.change).collect(),
        }))
    })
}
