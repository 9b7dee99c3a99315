//! The transactions that a connection has open.

/// diesel has no documented way to ask this, and PostgreSQL cannot tell a transaction's first
/// statement from a lone one. Each front end reads it from its transaction manager.
#[derive(Clone, Copy)]
pub(crate) struct Nesting {
    depth: u32,
    /// The outermost came from `begin_test_transaction`, so nothing here is ever committed.
    is_test: bool,
}

impl Nesting {
    /// A pool takes an open transaction for a broken connection, unless it is a test's.
    pub(super) fn new(depth: Option<std::num::NonZeroU32>, is_broken_to_a_pool: bool) -> Self {
        Self {
            depth: depth.map_or(0, Into::into),
            is_test: depth.is_some() && !is_broken_to_a_pool,
        }
    }

    pub(crate) fn is_in_transaction(self) -> bool {
        self.depth > 0
    }

    /// Whether the host's code would be in a transaction outside a test too.
    pub(super) fn is_in_hosts_transaction(self) -> bool {
        self.depth > u32::from(self.is_test)
    }

    pub(crate) fn is_in_test(self) -> bool {
        self.is_test
    }
}
