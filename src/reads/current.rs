//! Who bears a name, and which name an owner bears.

use std::collections::HashMap;

use diesel::prelude::*;
use diesel::sql_types::{Nullable, Text};

use super::tables::namespaces;
use super::view::current_names;
use crate::db::rows::{NameRow, NameSql, check_key_scheme};
use crate::db::{Op, Row};
use crate::name::MAX_NAME_BYTES;
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Owner, Result, Rules, check_list};

operations! {
    /// An owner's name, or `None` when it is unknown or has none.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn name_of(&self, namespace: &Namespace, owner: &Owner) -> Option<CurrentName> {
        in namespace => name_of(namespace, owner)
    }

    /// [`name_of`](Self::name_of) for each owner, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) owners.
    fn names_of(&self, namespace: &Namespace, owners: &[Owner]) -> Vec<Option<CurrentName>> {
        in namespace => names_of(namespace, owners)
    }

    /// [`lookup`](crate::NameRegistry::lookup) for each name, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) names, or one that `lookup` refuses.
    fn lookup_many(&self, namespace: &Namespace, names: &[&str]) -> Vec<Option<CurrentName>> {
        in namespace => lookup_many(self.rules(namespace), namespace, names)
    }
}

type LookupRow = (String, Option<(String, NameRow)>);

impl Row for LookupRow {
    type Sql = (Text, Nullable<(Text, NameSql)>);
}

const NAME_COLUMNS: (
    current_names::owner,
    current_names::name,
    current_names::needs_name,
    current_names::version,
) = (current_names::owner, current_names::name, current_names::needs_name, current_names::version);

/// Starts from the namespace's row, so that a miss still brings the key scheme to check.
macro_rules! find_by_key {
    ($namespace:expr, $matches_key:expr) => {
        namespaces::table
            .left_join(
                current_names::table
                    .on(current_names::namespace.eq(namespaces::namespace).and($matches_key)),
            )
            .filter(namespaces::namespace.eq($namespace.to_string()))
            .select((namespaces::key_scheme, (current_names::name_key, NAME_COLUMNS).nullable()))
    };
}

macro_rules! find_by_owner {
    ($namespace:expr, $matches_owner:expr) => {
        current_names::table
            .filter(current_names::namespace.eq($namespace.to_string()).and($matches_owner))
            .select(NAME_COLUMNS)
    };
}

pub(crate) fn lookup(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
) -> Result<Op<LookupRow, Option<CurrentName>>> {
    let Some(key) = lookup_key(rules, name)? else { return Ok(Op::Ready(None)) };
    let scheme = rules.key_scheme();

    let query = find_by_key!(namespace, current_names::name_key.eq(key));
    Ok(Op::query(query, move |rows| Ok(by_key(rows, scheme)?.into_values().next())))
}

fn lookup_many(
    rules: &Rules,
    namespace: &Namespace,
    names: &[&str],
) -> Result<Op<LookupRow, Vec<Option<CurrentName>>>> {
    check_list(names)?;
    let keys = names.iter().map(|name| lookup_key(rules, name)).collect::<Result<Vec<_>>>()?;
    let scheme = rules.key_scheme();

    let wanted: Vec<_> = keys.iter().flatten().cloned().collect();
    let query = find_by_key!(namespace, current_names::name_key.eq_any(wanted));
    Ok(Op::query(query, move |rows| {
        let found = by_key(rows, scheme)?;
        Ok(keys.iter().map(|key| found.get(key.as_ref()?).cloned()).collect())
    }))
}

/// Text with nothing visible in it is nobody's name. Text past the limits is refused.
fn lookup_key(rules: &Rules, name: &str) -> Result<Option<String>> {
    match rules.policy.adopt(name) {
        Ok(name) => Ok(Some(name.name_key().to_owned())),
        Err(error) if name.len() > MAX_NAME_BYTES || name.contains('\0') => Err(error.into()),
        Err(_) => Ok(None),
    }
}

fn name_of(namespace: &Namespace, owner: &Owner) -> Op<NameRow, Option<CurrentName>> {
    let query = find_by_owner!(namespace, current_names::owner.eq(owner.to_string()));
    Op::query(query, |mut rows: Vec<NameRow>| Ok(rows.pop().map(|row| row.0)))
}

fn names_of(
    namespace: &Namespace,
    owners: &[Owner],
) -> Result<Op<NameRow, Vec<Option<CurrentName>>>> {
    check_list(owners)?;
    let owners = owners.to_vec();

    let wanted: Vec<_> = owners.iter().map(Owner::to_string).collect();
    let query = find_by_owner!(namespace, current_names::owner.eq_any(wanted));
    Ok(Op::query(query, move |rows: Vec<NameRow>| {
        let found: HashMap<_, _> =
            rows.into_iter().map(|row| (row.0.owner.clone(), row.0)).collect();
        Ok(owners.iter().map(|owner| found.get(owner).cloned()).collect())
    }))
}

fn by_key(rows: Vec<LookupRow>, scheme: &str) -> Result<HashMap<String, CurrentName>> {
    let mut found = HashMap::with_capacity(rows.len());
    for (stored, row) in rows {
        check_key_scheme(Some(stored), scheme)?;
        found.extend(row.map(|(key, name)| (key, name.0)));
    }
    Ok(found)
}
