//! Spreading the registry over a Citus cluster.

use diesel::connection::LoadConnection;
use diesel::dsl::sql;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::{Array, Bool, Text};

use super::ledger::{Entry, Ledger};
use super::script;
use super::upgrade::TAKE_LOCK;
use crate::revision::REVISION;
use crate::types::{Error, Result, SetupError};

const DISTRIBUTE_TABLES: &str = include_str!("sql/distribute_tables.sql");
const UNMANAGED_TABLES: &str = include_str!("sql/unmanaged_tables.sql");

/// Distributes the registry by namespace over a Citus cluster, with its data in place. Call it on
/// the coordinator, after [`migrate`](super::migrate); calling it again changes nothing, and later
/// migrations work as before.
///
/// Writes wait while the rows are copied. Afterwards a namespace lives on one shard, and a call that
/// concerns one namespace runs whole on that shard's worker.
///
/// A table that Citus does not know commits apart from the registry, so a name could stay taken
/// after the host's commit failed. This refuses a database that has one, has Citus manage the tables
/// that later connections create, and makes [`verify`](super::verify) check again. The role must own the
/// database.
///
/// # Errors
///
/// [`Error::Setup`], [`Error::NotMigrated`], or a database
/// error, after which nothing has changed.
pub fn distribute<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    conn.transaction(|conn| {
        conn.batch_execute(TAKE_LOCK)?;
        if !has_citus(conn)? {
            return Err(SetupError::NoCitus.into());
        }
        let ledger = Ledger::read(conn)?;
        if !ledger.missing().is_empty() {
            return Err(Error::NotMigrated(None));
        }
        check_host_tables(conn)?;
        if !is_distributed(conn)? {
            if ledger.revision(Entry::NewestRoutines) > Some(REVISION) {
                return Err(SetupError::NewerSchema.into());
            }
            conn.batch_execute(DISTRIBUTE_TABLES)?;
            conn.batch_execute(&script::delegate_routines())?;
        }
        Ok(())
    })
}

pub(super) fn verify<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    if has_citus(conn)? && is_distributed(conn)? { check_host_tables(conn) } else { Ok(()) }
}

fn has_citus<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> QueryResult<bool> {
    diesel::select(sql::<Bool>(
        "EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname = 'citus')",
    ))
    .get_result(conn)
}

fn is_distributed<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> QueryResult<bool> {
    diesel::select(sql::<Bool>(
        "EXISTS (SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = 'name_registry.namespaces'::regclass)",
    ))
    .get_result(conn)
}

fn check_host_tables<C: LoadConnection<Backend = Pg>>(conn: &mut C) -> Result<()> {
    let tables: Vec<String> =
        diesel::select(sql::<Array<Text>>(UNMANAGED_TABLES)).get_result(conn)?;
    if tables.is_empty() { Ok(()) } else { Err(SetupError::UnmanagedTables(tables).into()) }
}
