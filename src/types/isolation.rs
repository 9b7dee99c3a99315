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
    /// For the start of a transaction.
    pub(crate) fn statement(self) -> &'static str {
        match self {
            Self::ReadCommitted => "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
            Self::RepeatableRead => "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            Self::Serializable => "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE",
        }
    }

    /// For a savepoint, whose level cannot change. It fails unless that is at least this one.
    pub(crate) fn check(self) -> Option<String> {
        let enough = match self {
            Self::ReadCommitted => return None,
            Self::RepeatableRead => "'repeatable read', 'serializable'",
            Self::Serializable => "'serializable'",
        };
        Some(format!(
            "DO $$ BEGIN IF current_setting('transaction_isolation') NOT IN ({enough}) THEN
                 RAISE inappropriate_isolation_level_for_branch_transaction
                 USING MESSAGE = 'the outer transaction runs at a weaker isolation level';
             END IF; END $$"
        ))
    }
}
