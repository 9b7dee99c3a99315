//! The isolation levels of a transaction.

/// A transaction's isolation level. The registry is right at each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    /// A rival is a refusal.
    ReadCommitted,
    /// A rival can also be a conflict.
    RepeatableRead,
    /// Even an unrelated transaction can be a conflict.
    Serializable,
}

impl Isolation {
    pub(crate) fn statement(self) -> &'static str {
        match self {
            Self::ReadCommitted => "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
            Self::RepeatableRead => "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            Self::Serializable => "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE",
        }
    }
}
