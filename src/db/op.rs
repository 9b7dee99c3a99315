//! An operation that is ready to run on either kind of connection.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};

use super::{Call, Nesting};
use crate::types::{DEFAULT_WAIT_LIMIT, Error, Result};

/// A row that a statement returns.
pub(crate) trait Row: Send + 'static {
    type Sql;

    /// Only for the span.
    fn is_replay(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub(super) enum Body {
    Query(Arc<dyn QueryFragment<Pg> + Send + Sync>),
    Call(Call),
}

impl Body {
    pub(super) fn wait_limit(&self) -> Duration {
        match self {
            Self::Query(_) => DEFAULT_WAIT_LIMIT,
            Self::Call(call) => call.wait_limit(),
        }
    }

    /// The statement for an attempt that follows others, which took this long.
    pub(super) fn after<Sql>(&self, waited: Duration) -> Statement<Sql> {
        let body = match self {
            Self::Query(_) => self.clone(),
            Self::Call(call) => Self::Call(call.clone().having_waited(waited)),
        };
        Statement(body, PhantomData)
    }
}

/// Any query, with only its result type showing.
pub(crate) struct Statement<Sql>(Body, PhantomData<fn() -> Sql>);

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
        match &self.0 {
            Body::Query(query) => query.walk_ast(out),
            Body::Call(call) => call.walk_ast(out),
        }
    }
}

pub(crate) enum Op<R: Row, T> {
    /// The answer is known.
    Ready(T),
    /// The answer is known, and it is a refusal with this code, though not an error.
    Declined(T, &'static str),
    Ask(Question<R, T>),
}

pub(crate) struct Question<R: Row, T> {
    pub(super) body: Body,
    pub(super) then: Then<R, T>,
    pub(super) place: Place,
}

/// Where a question may be asked.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    Alone,
    InTest,
}

impl Place {
    pub(super) fn check(self, nesting: Nesting) -> Result<()> {
        match self {
            Self::Alone if nesting.is_in_hosts_transaction() => Err(Error::InTransaction),
            Self::InTest if !nesting.is_in_test() => Err(Error::NotInTestTransaction),
            _ => Ok(()),
        }
    }
}

/// Reads the rows, and gives the answer or the next question.
type Then<R, T> = Box<dyn FnOnce(Vec<R>) -> Result<Op<R, T>> + Send>;

impl<R: Row, T> Op<R, T> {
    /// A query from diesel's builder.
    pub(crate) fn query(
        query: impl Query<SqlType = R::Sql> + QueryFragment<Pg> + Send + Sync + 'static,
        decode: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::ask(Body::Query(Arc::new(query)), |rows| decode(rows).map(Self::Ready))
    }

    pub(super) fn ask(
        body: Body,
        then: impl FnOnce(Vec<R>) -> Result<Self> + Send + 'static,
    ) -> Self {
        Self::Ask(Question { body, then: Box::new(then), place: Place::Anywhere })
    }

    /// For an operation whose answer would be wrong if the host rolled it back.
    pub(crate) fn alone(self) -> Self {
        self.only(Place::Alone)
    }

    /// For an operation that must never be committed.
    pub(crate) fn in_test(self) -> Self {
        self.only(Place::InTest)
    }

    fn only(mut self, place: Place) -> Self {
        if let Self::Ask(question) = &mut self {
            question.place = place;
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
