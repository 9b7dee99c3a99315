//! The changes of an owner, and of a name.

use diesel::prelude::*;
use diesel::sql_types::{Array, Record};

use super::tables::changes;
use crate::db::rows::{ChangeRow, ChangeSql, MaybeText, check_key_scheme};
use crate::db::{Op, Row, call};
use crate::registry::operations;
use crate::types::{Change, Namespace, Owner, Page, Result, Rules, Version, check_limit};

operations! {
    /// An owner's changes in this namespace, newest first. After a transfer or a merge,
    /// [`Change::peer`] says where the rest are.
    ///
    /// # Errors
    ///
    /// A page limit out of range. An unknown owner has an empty history.
    fn history(&self, namespace: &Namespace, owner: &Owner, page: Page<Version>) -> Vec<Change> {
        in namespace => history(namespace, owner, page)
    }

    /// The changes by which anyone took or left a name, newest first.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for text that cannot be a name at all.
    fn name_history(&self, namespace: &Namespace, name: &str, page: Page<&Change>) -> Vec<Change> {
        in namespace => name_history(self.rules(namespace), namespace, name, page)
    }
}

type NameHistoryRow = (Option<String>, Vec<ChangeRow>);

impl Row for NameHistoryRow {
    type Sql = Record<(MaybeText, Array<Record<ChangeSql>>)>;
}

fn history(
    namespace: &Namespace,
    owner: &Owner,
    page: Page<Version>,
) -> Result<Op<ChangeRow, Vec<Change>>> {
    let query = changes::table
        .filter(changes::namespace.eq(namespace.to_string()))
        .filter(changes::owner.eq(owner.to_string()))
        .filter(changes::version.lt(page.after.map_or(i64::MAX, i64::from)))
        .order(changes::version.desc())
        .limit(check_limit(page.limit)?.into())
        .select(changes::all_columns);
    Ok(Op::query(query, |rows| Ok(ChangeRow::changes(rows))))
}

fn name_history(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    page: Page<&Change>,
) -> Result<Op<NameHistoryRow, Vec<Change>>> {
    let scheme = rules.key_scheme();

    let call = call!(name_history(
        namespace,
        rules.policy.adopt(name)?.name_key(),
        page.after.map(|last| last.changed_at),
        page.after.map(|last| last.owner.as_str()),
        check_limit(page.limit)?,
    ));
    Ok(call.decode(move |(stored, rows): NameHistoryRow| {
        check_key_scheme(stored, scheme)?;
        Ok(ChangeRow::changes(rows))
    }))
}
