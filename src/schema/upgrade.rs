//! Installing what is missing while the game runs, directly or as a script.

use std::time::Duration;

use diesel::connection::LoadConnection;
use diesel::dsl::sql;
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::result::Error as DieselError;
use diesel::sql_types::Text;
use diesel_migrations::{EmbeddedMigrations, embed_migrations};

use super::ledger::{Entry, Ledger, Missing};
use super::script;
use crate::db::blocking;
use crate::types::{Error, Isolation, Result, random};

const EMBEDDED: EmbeddedMigrations = embed_migrations!();

const CREATE_LEDGER: &str = include_str!("sql/create_ledger.sql");

/// The eight bytes of `name_reg`, to stay clear of the host's own advisory locks.
pub(super) const TAKE_LOCK: &str = "SELECT pg_advisory_xact_lock(7953758699073463655);\n";

/// Players queue behind an upgrade that waits for a table, so it gives way soon. That is also sooner
/// than PostgreSQL looks for a deadlock, which it might end at a player's cost.
const LIMIT_WAITS: &str = "SET LOCAL lock_timeout = '500ms';\n";

const ATTEMPTS: u32 = 8;

/// The players that queued behind one attempt get through before the next.
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub(super) fn run<C: LoadConnection<Backend = Pg> + 'static>(conn: &mut C) -> Result<()> {
    let is_nested = blocking::is_in_transaction(conn)?;
    for attempt in 1..=ATTEMPTS {
        let result = conn.transaction(|conn| {
            if !is_nested {
                // A server that waited for the lock must see what the one before it did.
                conn.batch_execute(Isolation::ReadCommitted.statement())?;
            }
            with_short_waits(conn, install_missing)
        });
        match result {
            Ok(()) => break,
            Err(Error::LockTimeout(_) | Error::Conflict(_)) if attempt < ATTEMPTS => {
                std::thread::sleep(random::between(SHORTEST_PAUSE, LONGEST_PAUSE)?);
            }
            Err(error) => return Err(error),
        }
    }

    // Until the host's transaction commits, everyone else runs the old routines.
    if !is_nested
        && let Err(error) = conn.transaction(|conn| conn.batch_execute(&script::drop_old_helpers()))
    {
        tracing::warn!(%error, "the name registry is up to date, but its old helpers remain");
    }
    Ok(())
}

/// What [`run`] would do, in one attempt.
pub(super) fn as_script(ledger: &Ledger) -> String {
    let steps = ledger.missing().into_iter().map(|missing| match missing {
        Missing::Ledger => CREATE_LEDGER.to_owned(),
        Missing::Migration { version, sql } => {
            format!("{sql}\n{}", Entry::Migration(version).record(0))
        }
        Missing::Routines => script::install_routines(),
    });
    let steps = steps.collect::<Vec<_>>().join("\n");

    let upgrade = format!("BEGIN;\n{LIMIT_WAITS}{TAKE_LOCK}\n{steps}COMMIT;\n");
    if ledger.is_empty() {
        return upgrade;
    }
    format!("{upgrade}\nBEGIN;\n{}COMMIT;\n", script::drop_old_helpers())
}

/// Puts the setting back, because it would outlast a savepoint.
fn with_short_waits<C: LoadConnection<Backend = Pg> + 'static>(
    conn: &mut C,
    work: impl FnOnce(&mut C) -> Result<()>,
) -> Result<()> {
    let hosts_limit: String =
        diesel::select(sql::<Text>("current_setting('lock_timeout')")).get_result(conn)?;
    conn.batch_execute(LIMIT_WAITS)?;
    work(conn)?;
    Ok(conn.batch_execute(&format!("SET LOCAL lock_timeout = '{hosts_limit}'"))?)
}

fn install_missing<C: LoadConnection<Backend = Pg> + 'static>(conn: &mut C) -> Result<()> {
    // A server that needs nothing starts without waiting for another's upgrade.
    if Ledger::read(conn)?.missing().is_empty() {
        return Ok(());
    }
    conn.batch_execute(TAKE_LOCK)?;

    for missing in Ledger::read(conn)?.missing() {
        match missing {
            Missing::Ledger => conn.batch_execute(CREATE_LEDGER)?,
            Missing::Migration { version, .. } => {
                run_migration(conn, version)?;
                conn.batch_execute(&Entry::Migration(version).record(0))?;
            }
            Missing::Routines => conn.batch_execute(&script::install_routines())?,
        }
    }
    Ok(())
}

fn run_migration<C: LoadConnection<Backend = Pg> + 'static>(
    conn: &mut C,
    version: &str,
) -> Result<()> {
    let migrations = MigrationSource::<Pg>::migrations(&EMBEDDED).map_err(Error::Migration)?;
    migrations
        .iter()
        .filter(|migration| migration.name().version() == version.into())
        .try_for_each(|migration| migration.run(conn))
        .map_err(|error| match error.downcast::<DieselError>().map(|error| Error::from(*error)) {
            Ok(error) if error.is_retryable() => error,
            Ok(error) => Error::Migration(error.into()),
            Err(error) => Error::Migration(error),
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::ledger::MIGRATIONS;

    #[test]
    fn every_embedded_migration_is_there_as_text() {
        let migrations = MigrationSource::<Pg>::migrations(&EMBEDDED).unwrap();
        let embedded: Vec<_> =
            migrations.iter().map(|migration| migration.name().version().to_string()).collect();
        let texts: Vec<_> = MIGRATIONS.iter().map(|(version, _)| *version).collect();
        assert_eq!(embedded, texts);
    }
}
