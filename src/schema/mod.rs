//! Installing and checking the registry's tables and routines, and the view that hosts can join.
//!
//! Everything lives in the schema `name_registry`, with a ledger of its own, so the host's diesel
//! migrations are left alone. It needs PostgreSQL 15 or later and a UTF-8 database, but no
//! extension and no superuser.

mod citus;
mod ledger;
mod notifications;
#[cfg(test)]
mod rolling_upgrade;
mod routines;
mod script;
mod upgrade;

use diesel::connection::LoadConnection;
use diesel::dsl::sql as raw;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Integer, Text};

pub use self::citus::distribute;
use self::ledger::Ledger;
pub use self::notifications::{Notifications, set_notifications};
pub use crate::reads::view::{current_names, owner_of};
pub use crate::types::SetupError;
use crate::types::{Error, Result};

/// Installs or upgrades the registry. Call it at every start, from any number of servers at once.
///
/// Each migration is one transaction. It waits half a second at most for a lock, so that no player
/// queues behind it for long, and tries again for about ten seconds. Each revision has routines of
/// its own, so servers of two releases can run side by side unless the changelog says otherwise.
/// The role must own the schema or be able to create it.
///
/// # Errors
///
/// [`Error::LockTimeout`] when another transaction stayed in the way; [`Error::Setup`], also for a
/// [build that is too old](SetupError::BuildTooOld); [`Error::Migration`] or a database error.
/// The migration that failed has changed nothing.
pub fn migrate<C>(conn: &mut C) -> Result<()>
where
    C: LoadConnection<Backend = Pg> + diesel::migration::MigrationConnection + 'static,
{
    check_server(conn)?;
    upgrade::run(conn)
}

/// Checks that the database is ready for this build, and changes nothing.
///
/// # Errors
///
/// [`Error::NotMigrated`] or [`Error::Setup`].
pub fn verify<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    check_server(conn)?;
    if !Ledger::read(conn)?.missing().is_empty() {
        return Err(Error::NotMigrated(None));
    }
    citus::verify(conn)
}

/// What [`migrate`] does to an empty database, as a script for a DBA to review and apply.
pub fn sql() -> String {
    upgrade::as_script(&Ledger::default())
}

/// What [`migrate`] would do to this database, as a script, or `None` if it is up to date.
///
/// The script makes one attempt. If it times out on a lock, ask for the script again and run that.
///
/// # Errors
///
/// [`SetupError::BuildTooOld`], or those of the database.
pub fn pending_sql<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<Option<String>> {
    let ledger = Ledger::read(conn)?;
    Ok((!ledger.missing().is_empty()).then(|| upgrade::as_script(&ledger)))
}

fn check_server<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    let (version, encoding, has_unseen_standby): (i32, String, bool) = diesel::select((
        raw::<Integer>("current_setting('server_version_num')::integer"),
        raw::<Text>("current_setting('server_encoding')"),
        raw::<Bool>(include_str!("sql/unseen_standby.sql")),
    ))
    .get_result(conn)?;

    if version < 150_000 {
        Err(SetupError::ServerTooOld.into())
    } else if encoding != "UTF8" {
        Err(SetupError::Encoding(encoding).into())
    } else if has_unseen_standby {
        Err(SetupError::UnseenStandby.into())
    } else {
        Ok(())
    }
}
