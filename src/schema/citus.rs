//! Spreading the registry over a Citus cluster.

use super::catalogue::exists;
use super::ledger::{Entry, Ledger};
use super::script;
use super::upgrade::TAKE_LOCK;
use crate::db::{Driver, Op, ask, record};
use crate::revision::REVISION;
use crate::types::{Error, Result, SetupError};

const DISTRIBUTE_TABLES: &str = include_str!("sql/distribute_tables.sql");
const UNMANAGED_TABLES: &str = include_str!("sql/unmanaged_tables.sql");

const CITUS: &str = "FROM pg_catalog.pg_extension WHERE extname = 'citus'";
const DISTRIBUTION: &str =
    "FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'name_registry.namespaces'::regclass";

pub(super) async fn distribute<C: Driver<D>, D>(conn: &mut C) -> Result<()> {
    conn.transact(async |conn| {
        conn.send_script(TAKE_LOCK).await?;
        if !exists(conn, CITUS).await? {
            return Err(SetupError::NoCitus.into());
        }
        let ledger = Ledger::read(conn).await?;
        if !ledger.missing().is_empty() {
            return Err(Error::NotMigrated(None));
        }
        check_host_tables(conn).await?;
        if !exists(conn, DISTRIBUTION).await? {
            if ledger.revision(Entry::NewestRoutines) > Some(REVISION) {
                return Err(SetupError::NewerSchema.into());
            }
            conn.send_script(DISTRIBUTE_TABLES).await?;
            conn.send_script(&script::delegate_routines()).await?;
        }
        Ok(())
    })
    .await
}

pub(super) async fn verify<C: Driver<D>, D>(conn: &mut C) -> Result<()> {
    if exists(conn, CITUS).await? && exists(conn, DISTRIBUTION).await? {
        check_host_tables(conn).await?;
    }
    Ok(())
}

record! {
    struct Table {
        name: String,
    }
}

async fn check_host_tables<C: Driver<D>, D>(conn: &mut C) -> Result<()> {
    let tables: Vec<Table> = ask(conn, Op::query(UNMANAGED_TABLES)).await?;
    let names: Vec<_> = tables.into_iter().map(|table| table.name).collect();
    if names.is_empty() { Ok(()) } else { Err(SetupError::UnmanagedTables(names).into()) }
}
