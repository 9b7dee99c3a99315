//! The span of one call, and how the call ended.

use diesel::QueryResult;
use tracing::{Span, field};

use super::op::{Decode, Row};
use crate::types::{Error, Namespace, Result};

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

    /// Decodes what the database returned, and notes a replay.
    pub(super) fn finish<R: Row, T>(
        &self,
        rows: QueryResult<Vec<R>>,
        decode: Decode<R, T>,
    ) -> Result<T> {
        let rows = rows.map_err(|error| self.fail(Error::from_own_query(error)))?;
        let outcome = if rows.first().is_some_and(Row::is_replay) { "replayed" } else { "ok" };
        let value = decode(rows).map_err(|error| self.fail(error))?;
        self.span.record("outcome", outcome);
        Ok(value)
    }

    pub(super) fn succeed<T>(&self, value: T) -> T {
        self.span.record("outcome", "ok");
        value
    }

    pub(super) fn fail(&self, error: Error) -> Error {
        self.span.record("outcome", error.code());
        error
    }
}
