//! Telling a driver's errors apart, by SQLSTATE and never by their text.

use super::Error;

const CONNECTION_EXCEPTIONS: &str = "08";
/// PgBouncer gives this code to all its own errors. PostgreSQL gives it to a query that lacks a value.
const PROTOCOL_VIOLATION: &str = "08P01";
const READ_ONLY: &str = "25006";
/// PostgreSQL never raises this one by itself.
const WRONG_ISOLATION_LEVEL: &str = "25004";
const IN_FAILED_TRANSACTION: &str = "25P02";
const UNIQUE_VIOLATION: &str = "23505";
const LOCK_NOT_AVAILABLE: &str = "55P03";
const QUERY_CANCELED: &str = "57014";

/// A serialization failure, and a deadlock.
const CONFLICTS: [&str; 2] = ["40001", "40P01"];

/// No such schema, table, function or type.
const NOT_INSTALLED: [&str; 4] = ["3F000", "42P01", "42883", "42704"];

const SESSION_ENDED: [&str; 7] = [
    "57P01", // The server is shut down.
    "57P02", // It has crashed.
    "57P03", // It takes no connections yet.
    "53300", // It has too many.
    "57P05", // `idle_session_timeout`
    "25P03", // `idle_in_transaction_session_timeout`
    "25P04", // `transaction_timeout`
];

/// The error of diesel, sqlx or tokio-postgres.
pub trait DriverError: std::error::Error + Send + Sync + 'static {
    /// The code that the server gave.
    fn sqlstate(&self) -> Option<String>;

    /// The constraint that was violated.
    fn constraint(&self) -> Option<&str>;

    /// Whether the driver has lost its connection, or could get none.
    fn has_no_connection(&self) -> bool;

    /// Whether the error is known to come from PostgreSQL itself, and not from a pooler.
    fn is_from_postgres(&self) -> bool {
        false
    }

    /// Whether it is a deadlock or a serialization failure.
    fn lost_to_a_rival(&self) -> bool {
        self.sqlstate().is_some_and(|code| CONFLICTS.contains(&code.as_str()))
    }

    /// Whether an earlier statement has aborted the transaction.
    fn is_in_failed_transaction(&self) -> bool {
        self.sqlstate().as_deref() == Some(IN_FAILED_TRANSACTION)
    }
}

impl Error {
    /// Classifies the failure of one of the registry's own statements. Here an SQLSTATE says more than it does for a
    /// host's query.
    pub(crate) fn from_own_query(error: impl DriverError) -> Self {
        // The unique index on names is the last line of defence. Citus appends a shard's id to the index's name.
        let is_about_a_name =
            error.constraint().is_some_and(|name| name.starts_with("owners_one_per_name"));
        match error.sqlstate().as_deref() {
            Some(code) if NOT_INSTALLED.contains(&code) => Self::NotMigrated(Some(error.into())),
            Some(QUERY_CANCELED) => Self::LockTimeout(error.into()),
            Some(UNIQUE_VIOLATION) if is_about_a_name => Self::Conflict(error.into()),
            _ => error.into(),
        }
    }
}

/// From the error of diesel, sqlx or tokio-postgres, so that `?` works on your own queries too.
impl<E: DriverError> From<E> for Error {
    fn from(error: E) -> Self {
        match error.sqlstate().as_deref() {
            _ if error.lost_to_a_rival() => Self::Conflict(error.into()),
            _ if error.has_no_connection() => Self::ConnectionLost(error.into()),
            Some(PROTOCOL_VIOLATION) if error.is_from_postgres() => Self::Database(error.into()),
            Some(code)
                if code.starts_with(CONNECTION_EXCEPTIONS) || SESSION_ENDED.contains(&code) =>
            {
                Self::ConnectionLost(error.into())
            }
            Some(LOCK_NOT_AVAILABLE) => Self::LockTimeout(error.into()),
            Some(READ_ONLY) => Self::ReadOnly(error.into()),
            Some(WRONG_ISOLATION_LEVEL) => Self::WeakerIsolation,
            _ => Self::Database(error.into()),
        }
    }
}
