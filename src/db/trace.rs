//! The span of one call, and how the call ended.

use tracing::{Span, field};

use crate::types::Namespace;

/// Holds no name, token or id of a player.
pub(crate) struct Trace {
    pub(super) span: Span,
}

impl Trace {
    pub(crate) fn new(operation: &'static str, namespace: Option<&Namespace>) -> Self {
        let namespace = namespace.map(Namespace::as_str);
        Self {
            span: tracing::info_span!(
                "name_registry",
                operation,
                namespace,
                outcome = field::Empty
            ),
        }
    }

    pub(super) fn record(&self, outcome: &'static str) {
        self.span.record("outcome", outcome);
    }
}
