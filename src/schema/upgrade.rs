//! Installing what is missing while the game runs, directly or as a script.

use super::catalogue::Server;
use super::ledger::{Entry, Ledger, Migration, Missing};
use super::script;
use crate::db::{Driver, Nesting};
use crate::retry::giving_way;
use crate::types::{Cause, Error, Isolation, Result};

const CREATE_LEDGER: &str = include_str!("sql/create_ledger.sql");
const HAND_OVER: &str = include_str!("sql/hand_over.sql");

/// It can be run at any time, and does nothing once it has succeeded.
const CLEAR_UP: &str = include_str!("../../migrations/2027-01-01-120000_format_3/after.sql");

/// The eight bytes of `name_reg`, to stay clear of the host's own advisory locks.
pub(super) const TAKE_LOCK: &str = "SELECT pg_advisory_xact_lock(7953758699073463655);\n";

/// Players queue behind an upgrade that waits for a table, so the upgrade gives up soon. It also gives up before
/// PostgreSQL looks for a deadlock, which PostgreSQL might end by aborting a player's transaction. The first two
/// settings have no effect without Citus. They pass the limit on to its workers, and let it change tables and types in
/// one transaction.
const LIMIT_WAITS: &str = "SET LOCAL citus.propagate_set_commands = 'local';
SET LOCAL citus.multi_shard_modify_mode = 'sequential';
SET LOCAL lock_timeout = '500ms';
";

/// One transaction of an upgrade is a list of these, whether it is run or written down.
enum Step {
    Sql(String),
    Migration(&'static Migration),
}

fn steps(missing: &[Missing]) -> Vec<Step> {
    let mut steps = Vec::new();
    for missing in missing {
        match missing {
            Missing::Ledger => steps.push(Step::Sql(CREATE_LEDGER.to_owned())),
            Missing::Migration(migration) => steps.extend([
                Step::Sql(end_autovacuum(migration.tables) + migration.before),
                Step::Migration(migration),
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

/// How a driver runs a migration, if it has a way of its own. Other drivers send the migration's SQL as a script.
pub(super) type Harness<C, D> =
    Option<for<'a> fn(&mut <C as Driver<D>>::Transaction<'a>, &Migration) -> Result<(), Cause>>;

pub(super) async fn run<C: Driver<D>, D>(conn: &mut C, harness: Harness<C, D>) -> Result<()> {
    Server::read(conn).await?.check()?;
    let nesting = conn.nesting()?;
    let attempt = async move |conn: &mut C, _| install_next::<C, D>(conn, nesting, harness).await;
    while giving_way(conn, attempt).await? {}

    let clearing_up = conn.transact(async |conn| {
        let short_waits = ShortWaits::begin(conn).await?;
        conn.send_script(CLEAR_UP).await?;
        short_waits.end(conn).await
    });
    if let Err(error) = clearing_up.await {
        tracing::warn!(%error, "the name registry is up to date, but two unused tables remain");
    }
    Ok(())
}

/// One transaction. Returns whether another must follow.
async fn install_next<C: Driver<D>, D>(
    conn: &mut C,
    nesting: Nesting,
    harness: Harness<C, D>,
) -> Result<bool> {
    conn.transact(async move |conn| {
        if !nesting.is_in_transaction() {
            // A server that waited for the lock must see what the server before it did.
            conn.send_script(Isolation::ReadCommitted.statement()).await?;
        }
        let short_waits = ShortWaits::begin(conn).await?;
        // A server that needs nothing starts without waiting for another server's upgrade.
        if !Ledger::read(conn).await?.missing().is_empty() {
            conn.send_script(TAKE_LOCK).await?;
        }

        let transactions = Ledger::read(conn).await?.missing();
        for step in transactions.first().map(|missing| steps(missing)).unwrap_or_default() {
            match (step, harness) {
                (Step::Sql(sql), _) => conn.send_script(&sql).await?,
                (Step::Migration(migration), Some(run)) => {
                    run(conn, migration).map_err(Error::Migration)?
                }
                (Step::Migration(migration), None) => {
                    conn.send_script(migration.sql).await.map_err(|error| match error.into() {
                        Error::Database(cause) => Error::Migration(cause),
                        other => other,
                    })?
                }
            }
        }
        short_waits.end(conn).await?;
        Ok(transactions.len() > 1)
    })
    .await
}

/// What [`run`] would do, in one attempt.
pub(super) fn as_script(ledger: &Ledger) -> String {
    let begin = format!("BEGIN ISOLATION LEVEL READ COMMITTED;\n{LIMIT_WAITS}");
    let transactions = ledger.missing().into_iter().map(|missing| {
        let steps = steps(&missing).into_iter().map(|step| match step {
            Step::Sql(sql) => sql,
            Step::Migration(migration) => migration.sql.to_owned(),
        });
        format!("{begin}{TAKE_LOCK}\n{}COMMIT;\n", steps.collect::<Vec<_>>().join("\n"))
    });
    let clearing_up = format!("{begin}{CLEAR_UP}COMMIT;\n");
    transactions.chain([clearing_up]).collect::<Vec<_>>().join("\n")
}

/// [`LIMIT_WAITS`] for the rest of a transaction. The limit must be reset explicitly, because `SET LOCAL` stays in
/// force after a savepoint is released.
pub(super) struct ShortWaits {
    hosts_limit: String,
}

impl ShortWaits {
    pub(super) async fn begin<C: Driver<D>, D>(conn: &mut C) -> Result<Self> {
        let hosts_limit = Server::read(conn).await?.lock_timeout;
        conn.send_script(LIMIT_WAITS).await?;
        Ok(Self { hosts_limit })
    }

    pub(super) async fn end<C: Driver<D>, D>(self, conn: &mut C) -> Result<()> {
        Ok(conn.send_script(&format!("SET LOCAL lock_timeout = '{}'", self.hosts_limit)).await?)
    }
}
