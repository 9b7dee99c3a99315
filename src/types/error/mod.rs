//! Everything that can go wrong, and whether trying again can help.

mod classify;
#[cfg(feature = "import")]
mod import;
mod moves;
mod setup;

pub use self::classify::DriverError;
#[cfg(feature = "import")]
pub use self::import::{ImportError, Stage};
pub use self::moves::MoveError;
pub use self::setup::SetupError;
use super::{Change, InvalidInput, Namespace, Position, Refusal, Swept, WorldId};
use crate::name::NameError;

/// The result of a call to the registry.
pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a call did not succeed.
///
/// [`Refused`](Self::Refused) is for the player, and the other variants are for the host. After a refusal the
/// transaction is still usable. After any other error, let the transaction roll back. An error that PostgreSQL raised
/// has aborted the transaction. An error that the driver raised by itself, such as a missing row, has not.
///
/// The error of each driver converts into this one with `?`, and comes back out as the
/// [`source`](std::error::Error::source), which you can downcast to the driver's type.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request was refused. Tell the player why.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// This creation was carried out before, by the change given here.
    ///
    /// It is an error so that `?` rolls back the second row that the host has just inserted.
    /// Outside the transaction, answer the client with the owner in the change.
    #[error("this request has already created an owner")]
    AlreadyCreated(Box<Change>),
    /// An argument is outside its limits.
    #[error(transparent)]
    InvalidInput(#[from] InvalidInput),
    /// The namespace's keys were made with other settings than this server's policy has.
    #[error(
        "the namespace's keys are made as {stored} and this server's as {configured}: configure \
         the same key options, or merge the namespace into a new one to change them"
    )]
    #[non_exhaustive]
    KeyMismatch {
        /// The namespace's key scheme.
        stored: String,
        /// This server's key scheme.
        configured: String,
    },
    /// The namespace was merged into another. It takes no more writes, and has only its history.
    #[error("the namespace was merged into {:?}: use that one", into.as_str())]
    #[non_exhaustive]
    Merged {
        /// Where its owners are now.
        into: Namespace,
    },
    /// The namespace has [moved](crate::worlds) to another database, and this database no longer has its data.
    #[error("the namespace has moved to the database {:?}, as {:?}: turn there", database.as_str(), namespace.as_str())]
    #[non_exhaustive]
    Moved {
        /// The name that the move gave for the target database.
        database: WorldId,
        /// What the namespace is called there.
        namespace: Namespace,
    },
    /// A transfer's target is known to be in another database, since an owner has travelled to it or from it.
    #[error("the target is in another database: transfer the owner with depart and arrive")]
    OtherDatabase,
    /// A move or a wipe cannot go on as it is.
    #[error(transparent)]
    Move(#[from] MoveError),
    /// The registry's tables or routines are missing, or older than this build needs.
    #[error(
        "the name registry is not installed or not up to date: run name_registry::schema::migrate"
    )]
    NotMigrated(#[source] Option<Cause>),
    /// A migration of the registry's tables failed.
    #[error("the name registry could not be migrated: {}", first_cause(&**.0))]
    Migration(#[source] Cause),
    /// An import cannot go on as it is.
    #[cfg(feature = "import")]
    #[error(transparent)]
    Import(#[from] ImportError),
    /// The database cannot keep the registry's guarantees as it is set up.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The call needs a transaction of its own, and the connection is already inside a transaction. The transaction of
    /// `begin_test_transaction` counts only for imports, moves and wipes.
    #[error("this call must commit by itself: make it outside any transaction")]
    InTransaction,
    /// [`pass_time`](crate::PgNameRegistry::pass_time) was called on a database that may be a live game's.
    #[error(
        "this call is only for tests: call mark_test_database first, or diesel's begin_test_transaction"
    )]
    NotInTestTransaction,
    /// [`Retry::with_isolation`](crate::retry::Retry::with_isolation) was used inside a transaction
    /// at a weaker level, which cannot be raised once it has begun.
    #[error(
        "the outer transaction runs at a weaker isolation level: set the level where it begins"
    )]
    WeakerIsolation,
    /// No consumer of that name is subscribed to the namespace.
    #[error("no such consumer: subscribe it first")]
    UnknownConsumer,
    /// The lease ran out and another worker has the batch now.
    #[error("the lease ran out and the batch went to another worker")]
    LeaseLost,
    /// The changes after that position are gone, or the position is not from this outbox.
    #[error(
        "the outbox can be read from positions {oldest} to {newest}: take its head, reload, then read from there"
    )]
    #[non_exhaustive]
    OutboxGap {
        /// The earliest position that can be read from.
        oldest: Position,
        /// The latest position that can be read from.
        newest: Position,
    },
    /// A world admitted a claim that the authority has no record of, as after a failover that lost commits. Someone
    /// else could take the name, so claim it again or rename the owner.
    #[error("the authority has no record of that prepared claim")]
    UnknownPreparedClaim,
    /// A write went to a standby or a read-only transaction.
    #[error("the database is read-only: send writes to the primary")]
    ReadOnly(#[source] Cause),
    /// A deadlock or a serialization failure. [`retry`](crate::retry) handles these.
    #[error("the transaction lost to a concurrent one: run it again")]
    Conflict(#[source] Cause),
    /// The call reached its [wait limit](crate::Rules::with_wait_limit) or the connection's `statement_timeout`. It was
    /// waiting for another transaction, or for a synchronous standby to confirm the commit that its answer depends on.
    #[error("timed out waiting for another transaction or a standby: try again")]
    LockTimeout(#[source] Cause),
    /// A [sweep](crate::PgNameRegistry::sweep) gave up waiting for some namespaces, and swept all the others.
    #[error(
        "another transaction kept the sweep from {:?}: sweep again later",
        locked.iter().map(Namespace::as_str).collect::<Vec<_>>()
    )]
    #[non_exhaustive]
    Unswept {
        /// The namespaces that it gave up on.
        locked: Vec<Namespace>,
        /// What it deleted in the others.
        swept: Swept,
    },
    /// The connection broke, or no connection was available. If it broke, it is unknown whether a commit went through.
    /// Send the request again with the same id, on a new connection.
    #[error("the connection to the database was lost: send the request again")]
    ConnectionLost(#[source] Cause),
    /// Any other error from the driver, including those of the host's own queries.
    #[error("{}", first_cause(&**.0))]
    Database(#[source] Cause),
    /// The operating system gave no random bytes.
    #[error("no random bytes are available")]
    Random(#[source] Cause),
    /// A routine gave an answer that this build does not know.
    #[error("the database answered {0:?}, which this version of name-registry does not expect")]
    UnexpectedReply(String),
}

impl Error {
    /// The refusal, if this error is a refusal. If one of several claims was refused, this is that claim's own refusal,
    /// and never [`Refusal::OneOf`].
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(Refusal::OneOf { refusal, .. }) => Some(refusal),
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// Whether the same request, in a new transaction, may well succeed at once.
    pub fn is_retryable(&self) -> bool {
        matches!(
            self,
            Self::Conflict(_)
                | Self::LockTimeout(_)
                | Self::Unswept { .. }
                | Self::ConnectionLost(_)
        )
    }

    /// A label for metrics and logs that never changes. A refusal has its own code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Refused(refusal) => refusal.code(),
            Self::AlreadyCreated(_) => "already_created",
            Self::InvalidInput(_) => "invalid_input",
            Self::KeyMismatch { .. } => "key_mismatch",
            Self::Merged { .. } => "merged",
            Self::Moved { .. } => "moved",
            Self::OtherDatabase => "other_database",
            Self::Move(_) => "move",
            Self::NotMigrated(_) => "not_migrated",
            Self::Migration(_) => "migration",
            #[cfg(feature = "import")]
            Self::Import(_) => "import",
            Self::Setup(_) => "setup",
            Self::InTransaction => "in_transaction",
            Self::NotInTestTransaction => "not_in_test_transaction",
            Self::WeakerIsolation => "weaker_isolation",
            Self::UnknownConsumer => "unknown_consumer",
            Self::LeaseLost => "lease_lost",
            Self::OutboxGap { .. } => "outbox_gap",
            Self::UnknownPreparedClaim => "unknown_prepared_claim",
            Self::ReadOnly(_) => "read_only",
            Self::Conflict(_) => "conflict",
            Self::LockTimeout(_) => "lock_timeout",
            Self::Unswept { .. } => "unswept",
            Self::ConnectionLost(_) => "connection_lost",
            Self::Database(_) => "database",
            Self::Random(_) => "random",
            Self::UnexpectedReply(_) => "unexpected_reply",
        }
    }
}

/// tokio-postgres itself says only "db error".
fn first_cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a dyn std::error::Error {
    std::iter::successors(Some(error), |cause| cause.source()).last().unwrap_or(error)
}

impl From<NameError> for Error {
    fn from(error: NameError) -> Self {
        Self::Refused(error.into())
    }
}
