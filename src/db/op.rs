//! An operation that is ready to run on either kind of connection.

use std::marker::PhantomData;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};

use crate::types::Result;

/// A row that a statement returns.
pub(crate) trait Row: Send + 'static {
    type Sql;

    /// Only for the span.
    fn is_replay(&self) -> bool {
        false
    }
}

/// Any query, with only its result type showing.
pub(crate) struct Statement<Sql>(Box<dyn QueryFragment<Pg> + Send>, PhantomData<fn() -> Sql>);

impl<Sql> Query for Statement<Sql> {
    type SqlType = Sql;
}

impl<Sql> diesel::query_dsl::RunQueryDslSupport for Statement<Sql> {}

/// No static id: diesel then caches by the SQL text, and one id would make it run the wrong one.
impl<Sql> QueryId for Statement<Sql> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl<Sql> QueryFragment<Pg> for Statement<Sql> {
    fn walk_ast<'b>(&'b self, out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        self.0.walk_ast(out)
    }
}

pub(super) type Decode<R, T> = Box<dyn FnOnce(Vec<R>) -> Result<T> + Send>;

pub(crate) enum Op<R: Row, T> {
    /// The answer is known without asking.
    Ready(T),
    Ask {
        statement: Statement<R::Sql>,
        decode: Decode<R, T>,
        must_commit_alone: bool,
    },
}

impl<R: Row, T> Op<R, T> {
    /// A query from diesel's builder.
    pub(crate) fn query(
        query: impl Query<SqlType = R::Sql> + QueryFragment<Pg> + Send + 'static,
        decode: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::fragment(query, decode)
    }

    pub(crate) fn fragment(
        fragment: impl QueryFragment<Pg> + Send + 'static,
        decode: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::Ask {
            statement: Statement(Box::new(fragment), PhantomData),
            decode: Box::new(decode),
            must_commit_alone: false,
        }
    }

    /// For an operation whose answer would be wrong if the host rolled it back.
    pub(crate) fn alone(mut self) -> Self {
        if let Self::Ask { must_commit_alone, .. } = &mut self {
            *must_commit_alone = true;
        }
        self
    }
}

/// Lets an operation whose arguments cannot be wrong return a bare `Op`.
impl<R: Row, T> From<Op<R, T>> for Result<Op<R, T>> {
    fn from(op: Op<R, T>) -> Self {
        Ok(op)
    }
}
