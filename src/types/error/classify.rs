//! Telling diesel's errors apart, by SQLSTATE and never by their text.

use diesel::pg::sql_state;
use diesel::result::{DatabaseErrorKind, Error as DieselError, SqlState};

use super::Error;

impl Error {
    /// Classifies the failure of one of the registry's own statements, which says more than the
    /// same SQLSTATE does from a host's query.
    pub(crate) fn from_own_query(error: DieselError) -> Self {
        match (&error, sqlstate(&error)) {
            (
                _,
                Some(
                    sql_state::INVALID_SCHEMA_NAME
                    | sql_state::UNDEFINED_TABLE
                    | sql_state::UNDEFINED_FUNCTION
                    | sql_state::UNDEFINED_OBJECT,
                ),
            ) => Self::NotMigrated(Some(error)),
            (_, Some(sql_state::QUERY_CANCELED)) => Self::LockTimeout(error),
            // The last line of defence. Citus appends a shard's id to the name.
            (DieselError::DatabaseError(DatabaseErrorKind::UniqueViolation, info), _)
                if info
                    .constraint_name()
                    .is_some_and(|name| name.starts_with("owners_one_per_name")) =>
            {
                Self::Conflict(error)
            }
            _ => error.into(),
        }
    }
}

impl From<DieselError> for Error {
    fn from(error: DieselError) -> Self {
        match sqlstate(&error) {
            _ if is_conflict(&error) => Self::Conflict(error),
            _ if is_lost_connection(&error) => Self::ConnectionLost(error),
            Some(sql_state::LOCK_NOT_AVAILABLE) => Self::LockTimeout(error),
            Some(sql_state::READ_ONLY_SQL_TRANSACTION) => Self::ReadOnly(error),
            // PostgreSQL never raises this one by itself.
            Some(sql_state::INAPPROPRIATE_ISOLATION_LEVEL_FOR_BRANCH_TRANSACTION) => {
                Self::WeakerIsolation
            }
            _ => Self::Database(error),
        }
    }
}

pub(crate) fn is_conflict(error: &DieselError) -> bool {
    matches!(
        sqlstate(error),
        Some(sql_state::T_R_SERIALIZATION_FAILURE | sql_state::T_R_DEADLOCK_DETECTED)
    )
}

pub(crate) fn is_in_failed_transaction(error: &DieselError) -> bool {
    sqlstate(error) == Some(sql_state::IN_FAILED_SQL_TRANSACTION)
}

/// The server, a pooler or a Citus coordinator has ended the session, or lost the one behind it.
const SESSION_ENDED: &[SqlState] = &[
    sql_state::CONNECTION_EXCEPTION,
    sql_state::CONNECTION_DOES_NOT_EXIST,
    sql_state::CONNECTION_FAILURE,
    sql_state::TRANSACTION_RESOLUTION_UNKNOWN,
    // PgBouncer gives all its own errors this code.
    sql_state::PROTOCOL_VIOLATION,
    sql_state::ADMIN_SHUTDOWN,
    sql_state::CRASH_SHUTDOWN,
    sql_state::CANNOT_CONNECT_NOW,
    sql_state::IDLE_SESSION_TIMEOUT,
    sql_state::IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
    sql_state::TRANSACTION_TIMEOUT,
];

fn is_lost_connection(error: &DieselError) -> bool {
    use DatabaseErrorKind::{ClosedConnection, UnableToSendCommand, Unknown};

    match error {
        DieselError::DatabaseError(ClosedConnection, _) | DieselError::BrokenTransactionManager => {
            true
        }
        // Whatever the server says has an SQLSTATE, so without one the driver gave up.
        DieselError::DatabaseError(UnableToSendCommand | Unknown, info) => {
            info.sqlstate().is_none_or(|code| SESSION_ENDED.contains(&code))
        }
        DieselError::RollbackErrorOnCommit { commit_error, .. } => is_lost_connection(commit_error),
        _ => false,
    }
}

fn sqlstate(error: &DieselError) -> Option<SqlState> {
    match error {
        DieselError::DatabaseError(_, info) => info.sqlstate(),
        DieselError::RollbackErrorOnCommit { commit_error, .. } => sqlstate(commit_error),
        _ => None,
    }
}
