//! Installing and checking the registry's tables and routines, and the view that hosts can join.
//!
//! Everything lives in the schema `name_registry`, with a ledger of its own, so the host's diesel
//! migrations are left alone. It needs PostgreSQL 15 or later and a UTF-8 database, but no
//! extension and no superuser.

mod citus;
mod routines;
mod view;

use diesel::connection::LoadConnection;
use diesel::dsl::sql as raw;
use diesel::migration::{Migration, MigrationSource};
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::{Bool, Integer, Text};
use diesel_migrations::{EmbeddedMigrations, embed_migrations};

pub use self::citus::distribute;
pub use self::view::{current_names, owner_of};
use crate::pg::run::is_in_transaction;
use crate::pg::tables::ledger;
use crate::retry::Isolation;
use crate::{Error, Result};

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();

/// The same migrations as text, which diesel does not give out.
const MIGRATION_TEXTS: &[(&str, &str)] =
    &[("20261231000000", include_str!("../../migrations/2026-12-31-000000_registry/up.sql"))];

const CREATE_LEDGER: &str = include_str!("ledger.sql");

/// The eight bytes of `name_reg`, to stay clear of the host's own advisory locks.
const TAKE_LOCK: &str = "SELECT pg_advisory_xact_lock(7953758699073463655);\n";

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
    /// [`distribute`] was called on a database without the Citus extension.
    #[error("this database does not have Citus: run CREATE EXTENSION citus and add its workers")]
    NoCitus,
    /// These tables are unknown to Citus, so they would not commit together with the registry.
    #[error(
        "Citus does not know the tables {0:?}, so they would not commit together with the registry: \
         distribute each, or call citus_add_local_table_to_metadata on it"
    )]
    UnmanagedTables(Vec<String>),
    /// [`distribute`] was called by an older build than the one that last migrated.
    #[error(
        "a newer version of name-registry has migrated this database: distribute it with that one"
    )]
    NewerSchema,
}

/// Installs or upgrades the registry. Call it at every start, from any number of servers at once.
///
/// It is one transaction, and changes nothing when nothing is missing. An older build never
/// replaces the routines of a newer one. The role must own the schema or be able to create it.
///
/// # Errors
///
/// [`Error::Setup`], [`Error::Migration`] or a database error, after which nothing has changed.
pub fn migrate<C>(conn: &mut C) -> Result<()>
where
    C: LoadConnection<Backend = Pg> + diesel::migration::MigrationConnection + 'static,
{
    let is_nested = is_in_transaction(conn)?;
    conn.transaction(|conn| {
        if !is_nested {
            // A server that waited for the lock must see what the one before it did.
            conn.batch_execute(Isolation::ReadCommitted.statement())?;
        }
        check_server(conn)?;
        conn.batch_execute(TAKE_LOCK)?;

        let installed = Installed::read(conn)?;
        if installed.entries.is_empty() {
            conn.batch_execute(CREATE_LEDGER)?;
        }
        for migration in MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(Error::Migration)? {
            let version = migration.name().version().to_string();
            if !installed.has(&version, 0) {
                migration.run(conn).map_err(Error::Migration)?;
                conn.batch_execute(&record(&version, 0))?;
            }
        }
        if !installed.has(routines::ENTRY, routines::REVISION) {
            conn.batch_execute(&routines_sql())?;
        }
        Ok(())
    })
}

/// Checks that the database is ready for this build, and changes nothing.
///
/// # Errors
///
/// [`Error::NotMigrated`] or [`Error::Setup`].
pub fn verify<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    check_server(conn)?;
    if !Installed::read(conn)?.missing_sql().is_empty() {
        return Err(Error::NotMigrated(None));
    }
    citus::verify(conn)
}

/// What [`migrate`] does to an empty database, as a script for a DBA to review and apply.
pub fn sql() -> String {
    as_script(&Installed::default().missing_sql())
}

/// What [`migrate`] would do to this database, as a script, or `None` if it is up to date.
///
/// # Errors
///
/// Only those of the database.
pub fn pending_sql<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<Option<String>> {
    let missing = Installed::read(conn)?.missing_sql();
    Ok((!missing.is_empty()).then(|| as_script(&missing)))
}

/// The ledger: a row for each migration, and one with the revision of the routines.
#[derive(Default)]
struct Installed {
    entries: Vec<(String, i32)>,
}

impl Installed {
    fn read<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<Self> {
        // A query, not `to_regclass`, whose cache an advisory lock does not refresh.
        let has_ledger = raw::<Bool>(
            "EXISTS (SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'name_registry' AND tablename = 'ledger')",
        );
        if !diesel::select(has_ledger).get_result::<bool>(conn)? {
            return Ok(Self::default());
        }
        Ok(Self { entries: ledger::table.load(conn)? })
    }

    fn has(&self, entry: &str, revision: i32) -> bool {
        self.entries.iter().any(|installed| installed.0 == entry && installed.1 >= revision)
    }

    fn missing_sql(&self) -> String {
        let mut script =
            if self.entries.is_empty() { CREATE_LEDGER.to_owned() } else { String::new() };
        for (version, text) in MIGRATION_TEXTS.iter().filter(|(version, _)| !self.has(version, 0)) {
            script += text;
            script += &record(version, 0);
        }
        if !self.has(routines::ENTRY, routines::REVISION) {
            script += &routines_sql();
        }
        script
    }
}

fn routines_sql() -> String {
    routines::FILES.join("\n") + &record(routines::ENTRY, routines::REVISION)
}

fn record(entry: &str, revision: i32) -> String {
    format!(
        "\nINSERT INTO name_registry.ledger VALUES ('{entry}', {revision})\n\
         ON CONFLICT (entry) DO UPDATE SET revision = excluded.revision;\n\n"
    )
}

fn as_script(statements: &str) -> String {
    format!("BEGIN;\n{TAKE_LOCK}\n{statements}COMMIT;\n")
}

fn check_server<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    let (version, encoding): (i32, String) = diesel::select((
        raw::<Integer>("current_setting('server_version_num')::integer"),
        raw::<Text>("current_setting('server_encoding')"),
    ))
    .get_result(conn)?;

    if version < 150_000 {
        Err(SetupError::ServerTooOld.into())
    } else if encoding != "UTF8" {
        Err(SetupError::Encoding(encoding).into())
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_embedded_migration_is_there_as_text() {
        let migrations = MigrationSource::<Pg>::migrations(&MIGRATIONS).unwrap();
        let embedded: Vec<_> =
            migrations.iter().map(|migration| migration.name().version().to_string()).collect();
        let texts: Vec<_> = MIGRATION_TEXTS.iter().map(|(version, _)| *version).collect();
        assert_eq!(embedded, texts);
    }
}
