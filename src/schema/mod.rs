//! Installing and checking the registry's tables and routines, and the view that hosts can join.
//!
//! Everything lives in the schema `name_registry`, with a ledger of its own, so the host's own
//! migrations are left alone. It needs PostgreSQL 15 or later and a UTF-8 database, but no
//! extension and no superuser.
//!
//! Each function that takes a diesel connection has a twin for the async drivers, which ends in `_async`.

mod catalogue;
mod citus;
#[cfg(feature = "diesel")]
mod embedded;
mod ledger;
mod notifications;
#[cfg(test)]
mod rolling_upgrade;
mod routines;
mod script;
mod upgrade;

#[cfg(feature = "diesel")]
use diesel::{connection::LoadConnection, migration::MigrationConnection, pg::Pg};

use self::catalogue::Server;
use self::ledger::Ledger;
pub use self::notifications::Notifications;
use crate::db::Driver;
#[cfg(feature = "diesel")]
use crate::db::block_on;
#[cfg(feature = "__async")]
use crate::driver::AsyncConnection;
#[cfg(feature = "diesel")]
pub use crate::reads::view::{current_names, owner_of};
use crate::registry::both_ways;
pub use crate::types::SetupError;
use crate::types::{Error, Result};

both_ways! {
    /// Installs or upgrades the registry. Call it at every start, from any number of servers at once.
    ///
    /// Each migration is one transaction. It waits half a second at most for a lock, so that no player queues behind it
    /// for long. It tries again for about ten seconds. Each revision has routines of its own, so servers of two
    /// releases can run side by side unless the changelog says otherwise. The role must own the schema or be able to
    /// create it.
    ///
    /// # Errors
    ///
    /// [`Error::LockTimeout`] when another transaction kept a lock for too long; [`Error::Setup`], also for a [build
    /// that is too old](SetupError::BuildTooOld); [`Error::Migration`] or a database error. The migration that failed
    /// has changed nothing.
    blocking: pub fn migrate<C: LoadConnection<Backend = Pg> + MigrationConnection + 'static>(conn: &mut C) -> Result<()> {
        block_on(upgrade::run::<C, crate::driver::Blocking>(conn, Some(embedded::run)))
    }
    async: pub async fn migrate_async<C: AsyncConnection<D>, D>(conn: &mut C) -> Result<()> {
        upgrade::run(conn, None).await
    }

    /// Checks that the database is ready for this build, and changes nothing.
    ///
    /// # Errors
    ///
    /// [`Error::NotMigrated`] or [`Error::Setup`].
    blocking: pub fn verify<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
        block_on(check(conn))
    }
    async: pub async fn verify_async<C: AsyncConnection<D>, D>(conn: &mut C) -> Result<()> {
        check(conn).await
    }

    /// What [`migrate`] would do to this database, as a script, or `None` if it is up to date.
    ///
    /// The script makes one attempt. If it times out on a lock, ask for the script again and run that.
    ///
    /// # Errors
    ///
    /// [`SetupError::BuildTooOld`], or those of the database.
    blocking: pub fn pending_sql<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<Option<String>> {
        block_on(pending(conn))
    }
    async: pub async fn pending_sql_async<C: AsyncConnection<D>, D>(conn: &mut C) -> Result<Option<String>> {
        pending(conn).await
    }

    /// Lets readers of the outbox wake on `LISTEN` instead of polling often. The setting belongs to the database,
    /// applies to every server and stays through upgrades. It can change while the game runs.
    ///
    /// PostgreSQL commits transactions that notify one at a time, which slows renames. Such transactions cannot use
    /// `PREPARE TRANSACTION`, and Citus refuses the trigger that this adds. The role must own the schema.
    ///
    /// # Errors
    ///
    /// [`Error::NotMigrated`]; [`Error::LockTimeout`] when another transaction kept a lock for about ten seconds.
    blocking: pub fn set_notifications<C: LoadConnection<Backend = Pg>>(conn: &mut C, wanted: Notifications) -> Result<()> {
        block_on(notifications::set(conn, wanted))
    }
    async: pub async fn set_notifications_async<C: AsyncConnection<D>, D>(conn: &mut C, wanted: Notifications) -> Result<()> {
        notifications::set(conn, wanted).await
    }

    /// Distributes the registry by namespace over a Citus cluster, with its data in place. Call it on the coordinator,
    /// after [`migrate`]. Calling it again changes nothing, and later migrations work as before.
    ///
    /// Writes wait while the rows are copied. Afterwards a namespace lives on one shard, and a call that concerns one
    /// namespace runs entirely on that shard's worker.
    ///
    /// A table that Citus does not manage commits separately from the registry, so a name could stay taken after the
    /// host's commit failed. This call therefore refuses a database that has such a table. It also makes Citus manage
    /// the tables that later connections create, and makes [`verify`] check for such tables. The role must own the
    /// database.
    ///
    /// # Errors
    ///
    /// [`Error::Setup`], [`Error::NotMigrated`], or a database
    /// error, after which nothing has changed.
    blocking: pub fn distribute<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
        block_on(citus::distribute(conn))
    }
    async: pub async fn distribute_async<C: AsyncConnection<D>, D>(conn: &mut C) -> Result<()> {
        citus::distribute(conn).await
    }
}

/// What [`migrate`] does to an empty database, as a script for a DBA to review and apply.
pub fn sql() -> String {
    upgrade::as_script(&Ledger::default())
}

async fn check<C: Driver<D>, D>(conn: &mut C) -> Result<()> {
    Server::read(conn).await?.check()?;
    if !Ledger::read(conn).await?.missing().is_empty() {
        return Err(Error::NotMigrated(None));
    }
    citus::verify(conn).await
}

async fn pending<C: Driver<D>, D>(conn: &mut C) -> Result<Option<String>> {
    let ledger = Ledger::read(conn).await?;
    Ok((!ledger.missing().is_empty()).then(|| upgrade::as_script(&ledger)))
}
