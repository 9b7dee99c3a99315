//! An operation that is ready to run on either kind of connection.

use std::marker::PhantomData;

use diesel::QueryResult;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use tracing::{Span, field};

use crate::{Error, Namespace, Result};

/// Declares the public methods for operations that [`Classes`](super::Classes) builds under the
/// same names. The namespace in brackets goes on the span.
macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($arg:ident: $type:ty),* $(,)?) -> $output:ty, [$($namespace:expr)?];
    )*) => {
        impl $crate::PgNameRegistry {$(
            $(#[$doc])*
            pub fn $name<C>(&self, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
            {
                let span = $crate::pg::op::span(stringify!($name), None$(.or(Some($namespace)))?);
                $crate::pg::run::run(conn, &span, self.classes.$name($($arg),*))
            }
        )*}

        async_operations! { PgNameRegistry: $(fn $name($($arg: $type),*) -> $output, [$($namespace)?];)* }
    };
}

macro_rules! async_operations {
    ($blocking:ident: $(
        fn $name:ident($($arg:ident: $type:ty),* $(,)?) -> $output:ty, [$($namespace:expr)?];
    )*) => {
        #[cfg(feature = "async")]
        impl $crate::AsyncPgNameRegistry {$(
            #[doc = concat!(
                "[`", stringify!($name), "`](crate::", stringify!($blocking), "::", stringify!($name),
                ") on a `diesel-async` connection.\n\n# Errors\n\nThe same.",
            )]
            pub async fn $name<C>(&self, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: diesel_async::AsyncConnection<Backend = diesel::pg::Pg>,
            {
                let span = $crate::pg::op::span(stringify!($name), None$(.or(Some($namespace)))?);
                $crate::pg::run_async::run(conn, span, self.classes.$name($($arg),*)).await
            }
        )*}
    };
}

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

type Decode<R, T> = Box<dyn FnOnce(Vec<R>) -> Result<T> + Send>;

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

/// Holds no name, token or id of a player.
pub(crate) fn span(operation: &'static str, namespace: Option<&Namespace>) -> Span {
    let namespace = namespace.map(Namespace::as_str);
    tracing::info_span!("name_registry", operation, namespace, outcome = field::Empty)
}

/// Decodes what the database returned, and notes a replay on the span.
pub(crate) fn finish<R: Row, T>(
    span: &Span,
    rows: QueryResult<Vec<R>>,
    decode: Decode<R, T>,
) -> Result<T> {
    let rows = rows.map_err(|error| fail(span, Error::from_own_query(error)))?;
    let outcome = if rows.first().is_some_and(Row::is_replay) { "replayed" } else { "ok" };
    let value = decode(rows).map_err(|error| fail(span, error))?;
    span.record("outcome", outcome);
    Ok(value)
}

pub(crate) fn succeed<T>(span: &Span, value: T) -> T {
    span.record("outcome", "ok");
    value
}

pub(crate) fn fail(span: &Span, error: Error) -> Error {
    span.record("outcome", error.code());
    error
}
