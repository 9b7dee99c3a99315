//! The database drivers, and which of their connections a call takes.
//!
//! | Feature | A call takes `&mut` of | Inside [`Retry`](crate::retry::Retry) and [`effect`](crate::effect) it is |
//! |---|---|---|
//! | `diesel`, the default | `PgConnection`, pooled or not | The same connection |
//! | `async` | `AsyncPgConnection` of diesel-async, pooled or not | The same connection |
//! | `sqlx` | `PgConnection`, `Transaction` or `PoolConnection` | `PgConnection` |
//! | `tokio-postgres` | `Client` or `Transaction` | `Transaction` |
//! | `deadpool-postgres` | That crate's `Client` or `Transaction` | That crate's `Transaction` |
//!
//! Use [`PgNameRegistry`](crate::PgNameRegistry) with `diesel`, and `AsyncPgNameRegistry` with the others.
//!
//! The unit structs here are markers, which the compiler infers from your connection. You only need to name a marker in
//! a bound, as in `impl AsyncNameRegistry<sqlx::PgConnection, Sqlx>`.

#[cfg(feature = "diesel")]
mod diesel;
#[cfg(feature = "async")]
mod diesel_async;
#[cfg(feature = "sqlx")]
mod sqlx;
#[cfg(feature = "tokio-postgres")]
mod tokio_postgres;

#[cfg(feature = "diesel")]
pub(crate) use self::diesel::Blocking;
use crate::types::{DriverError, Error};

/// A connection of the async driver `D`. Only this crate can implement it.
///
/// Its associated type `Error` is the driver's own error, and `Transaction` is the driver's type for the connection
/// inside a transaction. The [module](self) lists both kinds of connection.
#[cfg(feature = "__async")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no connection that name-registry knows",
    note = "pass `&mut` of a connection or a transaction, and not of a pool",
    note = "each driver needs its feature of name-registry: `async`, `sqlx`, `tokio-postgres` or `deadpool-postgres`"
)]
pub trait AsyncConnection<D>: crate::db::Driver<D> {}

/// The marker of diesel-async. It is the default marker, so a fake registry has it too.
#[cfg(feature = "__async")]
#[derive(Debug)]
pub struct DieselAsync;

/// The marker of sqlx.
#[cfg(feature = "sqlx")]
#[derive(Debug)]
pub struct Sqlx;

/// The marker of tokio-postgres, alone or from deadpool-postgres.
#[cfg(feature = "tokio-postgres")]
#[derive(Debug)]
pub struct TokioPostgres;

/// Whether this error itself, without looking at its sources, is a conflict. It can be the registry's error or any
/// driver's.
pub(crate) fn is_conflict(error: &(dyn std::error::Error + 'static)) -> bool {
    fn is<E: DriverError>(error: &(dyn std::error::Error + 'static)) -> bool {
        error.downcast_ref().is_some_and(E::lost_to_a_rival)
    }

    [
        matches!(error.downcast_ref(), Some(Error::Conflict(_))),
        #[cfg(feature = "diesel")]
        is::<::diesel::result::Error>(error),
        #[cfg(feature = "sqlx")]
        is::<::sqlx::Error>(error),
        #[cfg(feature = "tokio-postgres")]
        is::<::tokio_postgres::Error>(error),
    ]
    .contains(&true)
}
