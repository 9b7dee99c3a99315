//! Installing what is missing while the game runs, directly or as a script.

use diesel::connection::LoadConnection;
use diesel::dsl::sql;
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::Text;
use diesel_migrations::{EmbeddedMigrations, embed_migrations};

use super::ledger::{Entry, Ledger, Missing};
use super::script;
use crate::db::blocking;
use crate::retry::giving_way;
use crate::types::{Error, Isolation, Result};

const EMBEDDED: EmbeddedMigrations = embed_migrations!();

const CREATE_LEDGER: &str = include_str!("sql/create_ledger.sql");

/// The eight bytes of `name_reg`, to stay clear of the host's own advisory locks.
pub(super) const TAKE_LOCK: &str = "SELECT pg_advisory_xact_lock(7953758699073463655);\n";

/// Players queue behind an upgrade that waits for a table, so it gives way soon. That is also sooner
/// than PostgreSQL looks for a deadlock, which it might end at a player's cost. The first two settings
/// mean nothing without Citus. They take the limit to its workers, and let it change tables and types in
/// one transaction.
const LIMIT_WAITS: &str = "SET LOCAL citus.propagate_set_commands = 'local';
SET LOCAL citus.multi_shard_modify_mode = 'sequential';
SET LOCAL lock_timeout = '500ms';
";

pub(super) fn run<C: LoadConnection<Backend = Pg> + 'static>(conn: &mut C) -> Result<()> {
    let is_nested = blocking::nesting(conn)?.is_in_transaction();
    giving_way(|_| {
        conn.transaction(|conn| {
            if !is_nested {
                // A server that waited for the lock must see what the one before it did.
                conn.batch_execute(Isolation::ReadCommitted.statement())?;
            }
            with_short_waits(conn, install_missing)
        })
    })?;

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
        Missing::Migration(migration) => {
            let record = Entry::Migration(migration.version).record(0);
            format!("{}{}\n{record}", migration.before, migration.sql)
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
pub(super) fn with_short_waits<C: LoadConnection<Backend = Pg>>(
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
            Missing::Migration(migration) => {
                if !migration.before.is_empty() {
                    conn.batch_execute(migration.before)?;
                }
                run_migration(conn, migration.version)?;
                conn.batch_execute(&Entry::Migration(migration.version).record(0))?;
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
        .map_err(Error::Migration)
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
        let texts: Vec<_> = MIGRATIONS.iter().map(|migration| migration.version).collect();
        assert_eq!(embedded, texts);
    }
}
