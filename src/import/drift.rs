//! Comparing the host's table with the registry.

use diesel::PgConnection;
use diesel::connection::{AnsiTransactionManager, TransactionManager as _};

use super::staging::Stager;
use super::step::ask;
use super::{Row, RowPosition};
use crate::db::{Verdict, call, record};
use crate::registry::PgNameRegistry;
use crate::types::{Error, MAX_LIST_LENGTH, Namespace, Owner, Result, Rules, random};

/// Where the host's table and the registry disagree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Drift {
    /// How many differences there are.
    pub total: u64,
    /// The first differences, up to [`MAX_LIST_LENGTH`].
    pub differences: Vec<Difference>,
}

/// One owner on which the host's table and the registry disagree.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Difference {
    /// The owner's row in the host's table, if it has a row.
    pub position: Option<RowPosition>,
    /// `None` for a row whose id is not valid.
    pub owner: Option<Owner>,
    /// Its name in the host's table, as a display name.
    pub in_host: Option<String>,
    /// Its name in the registry.
    pub in_registry: Option<String>,
}

record! {
    struct DriftRow {
        verdict: Option<Verdict>,
        total: Option<u64>,
        row_position: Option<RowPosition>,
        owner: Option<Owner>,
        in_host: Option<String>,
        in_registry: Option<String>,
    }
}

/// Compares all the owners in the host's table that are not deleted with a namespace's current names. It changes
/// nothing.
///
/// It can run while the game is running. Owners that change during the comparison are skipped. But if an owner's
/// transaction was in progress when the comparison began, that owner can show up as a difference once.
///
/// # Errors
///
/// The stream's first error; [`Merged`](Error::Merged) or [`Moved`](Error::Moved), as from every read of
/// current names; or the database's.
pub fn drift<E: From<Error>>(
    names: &PgNameRegistry,
    conn: &mut PgConnection,
    namespace: &Namespace,
    rows: impl IntoIterator<Item = Result<Row, E>>,
) -> Result<Drift, E> {
    names.rulebook.admit([namespace]).map_err(Error::from)?;
    let job = format!("drift {}", random::up_to(u64::MAX)?);
    let mut stager =
        Stager::new(names.rulebook.of_all_kinds(namespace), namespace, &job, 0).unguarded();

    // The rows are staged in a transaction that never commits, so even a crash leaves none behind.
    AnsiTransactionManager::begin_transaction(conn).map_err(Error::from)?;
    let found = stager
        .push_rows(conn, rows)
        .and_then(|()| Ok(compare(conn, names.rules(namespace), namespace, &job)?));
    let rolled_back = AnsiTransactionManager::rollback_transaction(conn);
    let found = found?;
    rolled_back.map_err(Error::from)?;
    Ok(found)
}

fn compare(
    conn: &mut PgConnection,
    rules: &Rules,
    namespace: &Namespace,
    job: &str,
) -> Result<Drift> {
    let call = call!(drift(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        job = job,
        limit = MAX_LIST_LENGTH
    ));
    let op = call.within(rules.wait_limit).rows(|rows: Vec<DriftRow>| {
        let mut drift = Drift::default();
        for DriftRow { verdict, total, row_position: position, owner, in_host, in_registry } in rows
        {
            Verdict::check(verdict)?;
            drift.total = total.unwrap_or_default();
            drift.differences.push(Difference { position, owner, in_host, in_registry });
        }
        Ok(drift)
    });
    ask(conn, namespace, op)
}
