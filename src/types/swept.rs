//! What a sweep did.

use std::ops::AddAssign;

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
    pub(crate) fn filled(self, limit: usize) -> bool {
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
