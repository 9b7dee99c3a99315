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
const HAND_OVER: &str = include_str!("sql/hand_over.sql");

/// It can be run at any time, and does nothing once it has succeeded.
const CLEAR_UP: &str = include_str!("../../migrations/2027-01-01-120000_format_3/after.sql");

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

/// One transaction of an upgrade is a list of these, whether it is run or written down.
enum Step {
    Sql(String),
    /// diesel runs it by its version, and a script has its text.
    Migration {
        version: &'static str,
        sql: &'static str,
    },
}

fn steps(missing: &[Missing]) -> Vec<Step> {
    let mut steps = Vec::new();
    for missing in missing {
        match missing {
            Missing::Ledger => steps.push(Step::Sql(CREATE_LEDGER.to_owned())),
            Missing::Migration(migration) => steps.extend([
                Step::Sql(end_autovacuum(migration.tables) + migration.before),
                Step::Migration { version: migration.version, sql: migration.sql },
                Step::Sql(Entry::Migration(migration.version).record(0)),
            ]),
            Missing::Routines => steps.push(Step::Sql(script::install_routines())),
        }
    }
    steps.push(Step::Sql(HAND_OVER.to_owned()));
    steps
}

/// `tables` are names with commas between them.
pub(super) fn end_autovacuum(tables: &str) -> String {
    include_str!("sql/end_autovacuum.sql").replace("{tables}", tables)
}

pub(super) fn run<C: LoadConnection<Backend = Pg> + 'static>(conn: &mut C) -> Result<()> {
    let is_nested = blocking::nesting(conn)?.is_in_transaction();
    let mut in_transaction = |work: fn(&mut C) -> Result<bool>| {
        conn.transaction(|conn| {
            if !is_nested {
                // A server that waited for the lock must see what the one before it did.
                conn.batch_execute(Isolation::ReadCommitted.statement())?;
            }
            with_short_waits(conn, work)
        })
    };
    while giving_way(|_| in_transaction(install_next))? {}

    if let Err(error) = in_transaction(|conn| Ok(conn.batch_execute(CLEAR_UP).map(|()| true)?)) {
        tracing::warn!(%error, "the name registry is up to date, but two unused tables remain");
    }
    Ok(())
}

/// What [`run`] would do, in one attempt.
pub(super) fn as_script(ledger: &Ledger) -> String {
    let begin = format!("BEGIN ISOLATION LEVEL READ COMMITTED;\n{LIMIT_WAITS}");
    let transactions = ledger.missing().into_iter().map(|missing| {
        let steps = steps(&missing).into_iter().map(|step| match step {
            Step::Sql(sql) => sql,
            Step::Migration { sql, .. } => sql.to_owned(),
        });
        format!("{begin}{TAKE_LOCK}\n{}COMMIT;\n", steps.collect::<Vec<_>>().join("\n"))
    });
    let clearing_up = format!("{begin}{CLEAR_UP}COMMIT;\n");
    transactions.chain([clearing_up]).collect::<Vec<_>>().join("\n")
}

/// Puts the setting back, because it would outlast a savepoint.
pub(super) fn with_short_waits<C: LoadConnection<Backend = Pg>, T>(
    conn: &mut C,
    work: impl FnOnce(&mut C) -> Result<T>,
) -> Result<T> {
    let hosts_limit: String =
        diesel::select(sql::<Text>("current_setting('lock_timeout')")).get_result(conn)?;
    conn.batch_execute(LIMIT_WAITS)?;
    let result = work(conn)?;
    conn.batch_execute(&format!("SET LOCAL lock_timeout = '{hosts_limit}'"))?;
    Ok(result)
}

/// Returns whether another transaction must follow.
fn install_next<C: LoadConnection<Backend = Pg> + 'static>(conn: &mut C) -> Result<bool> {
    // A server that needs nothing starts without waiting for another's upgrade.
    if Ledger::read(conn)?.missing().is_empty() {
        return Ok(false);
    }
    conn.batch_execute(TAKE_LOCK)?;

    let transactions = Ledger::read(conn)?.missing();
    for step in transactions.first().map(|missing| steps(missing)).unwrap_or_default() {
        match step {
            Step::Sql(sql) => conn.batch_execute(&sql)?,
            Step::Migration { version, .. } => run_migration(conn, version)?,
        }
    }
    Ok(transactions.len() > 1)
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
