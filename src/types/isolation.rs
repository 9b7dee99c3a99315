//! The isolation levels of a transaction.

/// The registry works correctly at every level.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    /// Losing a race for a name gives a refusal.
    ReadCommitted,
    /// Losing a race for a name can also give a conflict.
    RepeatableRead,
    /// Even an unrelated transaction can cause a conflict.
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

    /// A statement for a savepoint, which cannot change the level. It fails unless the transaction's level is at least
    /// this level.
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
