//! Comparing the host's table with the registry.

use diesel::PgConnection;
use diesel::connection::{AnsiTransactionManager, TransactionManager as _};
use diesel::sql_types::{BigInt, Nullable};

use super::staging::Stager;
use super::{Row, RowPosition, ask};
use crate::db::call;
use crate::db::rows::{MaybeText, parse_optional};
use crate::registry::PgNameRegistry;
use crate::types::{Error, MAX_LIST_LENGTH, Namespace, Owner, Result, check_limit, random};

/// Where the host's table and the registry disagree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drift {
    /// How many differences there are.
    pub total: u64,
    /// The first of them, up to [`MAX_LIST_LENGTH`].
    pub differences: Vec<Difference>,
}

/// One owner that the two do not agree on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The host's row, if it has one.
    pub position: Option<RowPosition>,
    /// `None` for a row whose id is not valid.
    pub owner: Option<Owner>,
    /// Its name in the host's table, as a display name.
    pub in_host: Option<String>,
    /// Its name in the registry.
    pub in_registry: Option<String>,
}

type DriftRow = (i64, Option<i64>, Option<String>, Option<String>, Option<String>);

impl crate::db::Row for DriftRow {
    type Sql = (BigInt, Nullable<BigInt>, MaybeText, MaybeText, MaybeText);
}

/// Compares all the host's living owners with a namespace's current names, and changes nothing.
///
/// It can run while the game does. Owners that change during it are passed over, but one whose
/// transaction was under way as it began can show up once.
///
/// # Errors
///
/// The stream's first error, or the database's.
pub fn drift<E: From<Error>>(
    names: &PgNameRegistry,
    conn: &mut PgConnection,
    namespace: &Namespace,
    rows: impl IntoIterator<Item = Result<Row, E>>,
) -> Result<Drift, E> {
    names.rulebook.admit([namespace]).map_err(Error::from)?;
    let job = format!("drift {}", random::up_to(u64::MAX)?);
    let mut stager = Stager::new(names.rules(namespace), namespace, &job, 0).unguarded();

    // The rows are staged in a transaction that never commits, so even a crash leaves none behind.
    AnsiTransactionManager::begin_transaction(conn).map_err(Error::from)?;
    let found = stager.push_rows(conn, rows).and_then(|()| Ok(compare(conn, namespace, &job)?));
    let rolled_back = AnsiTransactionManager::rollback_transaction(conn);
    let found = found?;
    rolled_back.map_err(Error::from)?;
    Ok(found)
}

fn compare(conn: &mut PgConnection, namespace: &Namespace, job: &str) -> Result<Drift> {
    let op = call!(drift(namespace, job, check_limit(MAX_LIST_LENGTH)?)).decode_table(
        |rows: Vec<DriftRow>| {
            let mut drift = Drift::default();
            for (total, position, owner, in_host, in_registry) in rows {
                drift.total = total.unsigned_abs();
                let (position, owner) = (position.map(RowPosition::from), parse_optional(owner)?);
                drift.differences.push(Difference { position, owner, in_host, in_registry });
            }
            Ok(drift)
        },
    );
    ask(conn, namespace, op)
}
