//! What can be wrong with a database as a whole.

/// A database in which the registry cannot keep its guarantees.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The server is older than PostgreSQL 15.
    #[error("the name registry needs PostgreSQL 15 or later")]
    ServerTooOld,
    /// The database has this encoding, which cannot hold every name.
    #[error("the name registry needs a UTF8 database, and this one is {0}")]
    Encoding(String),
    /// A synchronous standby has no replication slot, and the role may not see how far it has come. An answer could
    /// then depend on a commit that a failover loses.
    #[error(
        "the role cannot see how far a synchronous standby has come: run GRANT pg_read_all_stats TO \
         the role, or give the standby a replication slot"
    )]
    UnseenStandby,
    /// [`mark_test_database`](crate::PgNameRegistry::mark_test_database) was called on a database
    /// that is in use.
    #[error(
        "this database has been written to, so it may be a live game's: give the tests a new one"
    )]
    InUse,
    /// [`distribute`](crate::schema::distribute) was called on a database without the Citus extension.
    #[error("this database does not have Citus: run CREATE EXTENSION citus and add its workers")]
    NoCitus,
    /// These tables are unknown to Citus, so they would not commit together with the registry.
    #[error(
        "Citus does not know the tables {0:?}, so they would not commit together with the registry: \
         distribute each, or call citus_add_local_table_to_metadata on it"
    )]
    UnmanagedTables(Vec<String>),
    /// [`distribute`](crate::schema::distribute), a move or a wipe was called by an older build than the one that last
    /// migrated, and would miss the newer build's tables.
    #[error("a newer version of name-registry has migrated this database: do this with that one")]
    NewerSchema,
    /// A later release has upgraded the database, and no longer serves builds as old as this one.
    #[error(
        "this build of name-registry is too old for the database, which serves revision \
         {oldest_served} and later, not {revision}: deploy a newer one"
    )]
    #[non_exhaustive]
    BuildTooOld {
        /// The revision of this build's routines.
        revision: i32,
        /// The oldest revision that may still run.
        oldest_served: i32,
    },
}
