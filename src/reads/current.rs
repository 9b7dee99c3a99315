//! Who bears a name, and which name an owner bears.

use std::collections::HashMap;

use diesel::prelude::*;
use diesel::sql_types::{Nullable, Text};

use super::tables::namespaces;
use super::view::current_names;
use crate::db::rows::{MaybeText, NameRow, NameSql, check_key_scheme, check_not_merged};
use crate::db::{Op, Row};
use crate::name::{MAX_NAME_BYTES, keyboard};
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Owner, Result, Rules, check_list};

operations! {
    /// An owner's name, or `None` when it is unknown or has none.
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), as from every read of current names.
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

/// The namespace's key scheme, state and successor, and a name with its key.
type FoundRow = (String, String, Option<String>, Option<(String, NameRow)>);

impl Row for FoundRow {
    type Sql = (Text, Text, MaybeText, Nullable<(Text, NameSql)>);
}

const NAME_COLUMNS: (
    current_names::owner,
    current_names::name,
    current_names::needs_name,
    current_names::version,
) = (current_names::owner, current_names::name, current_names::needs_name, current_names::version);

/// Starts from the namespace's row, so that a miss still shows whether it can answer.
macro_rules! find {
    ($namespace:expr, $matches:expr) => {
        namespaces::table
            .left_join(
                current_names::table
                    .on(current_names::namespace.eq(namespaces::namespace).and($matches)),
            )
            .filter(namespaces::namespace.eq($namespace.to_string()))
            .select((
                namespaces::key_scheme,
                namespaces::state,
                namespaces::successor,
                (current_names::name_key, NAME_COLUMNS).nullable(),
            ))
    };
}

pub(crate) fn lookup(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
) -> Result<Op<FoundRow, Option<CurrentName>>> {
    let Some(key) = lookup_key(rules, name)? else { return Ok(Op::Ready(None)) };
    let scheme = rules.key_scheme();

    let others = keyboard::other_spellings(&key);
    let decode = |key: String, others: Vec<String>| {
        move |rows| Ok(pick(&by_key(rows, Some(scheme))?, &key, &others))
    };
    Ok(if others.is_empty() {
        Op::query(find!(namespace, current_names::name_key.eq(key.clone())), decode(key, others))
    } else {
        let wanted: Vec<_> = others.iter().chain([&key]).cloned().collect();
        Op::query(find!(namespace, current_names::name_key.eq_any(wanted)), decode(key, others))
    })
}

/// The name as it was typed or, failing that, the one name that another keyboard would have typed.
fn pick(found: &HashMap<String, CurrentName>, key: &str, others: &[String]) -> Option<CurrentName> {
    let mut near = others.iter().filter_map(|other| found.get(other));
    found.get(key).or_else(|| near.next().filter(|_| near.next().is_none())).cloned()
}

fn lookup_many(
    rules: &Rules,
    namespace: &Namespace,
    names: &[&str],
) -> Result<Op<FoundRow, Vec<Option<CurrentName>>>> {
    check_list(names)?;
    let keys = names.iter().map(|name| lookup_key(rules, name)).collect::<Result<Vec<_>>>()?;
    let scheme = rules.key_scheme();

    let keys: Vec<_> =
        keys.into_iter().map(|key| key.map(|key| (keyboard::other_spellings(&key), key))).collect();
    let wanted: Vec<_> = keys
        .iter()
        .flatten()
        .flat_map(|(others, key)| others.iter().chain([key]))
        .cloned()
        .collect();
    let query = find!(namespace, current_names::name_key.eq_any(wanted));
    Ok(Op::query(query, move |rows| {
        let found = by_key(rows, Some(scheme))?;
        Ok(keys
            .iter()
            .map(|key| key.as_ref().and_then(|(others, key)| pick(&found, key, others)))
            .collect())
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

fn name_of(namespace: &Namespace, owner: &Owner) -> Op<FoundRow, Option<CurrentName>> {
    let query = find!(namespace, current_names::owner.eq(owner.to_string()));
    Op::query(query, |rows| Ok(by_key(rows, None)?.into_values().next()))
}

fn names_of(
    namespace: &Namespace,
    owners: &[Owner],
) -> Result<Op<FoundRow, Vec<Option<CurrentName>>>> {
    check_list(owners)?;
    let owners = owners.to_vec();

    let wanted: Vec<_> = owners.iter().map(Owner::to_string).collect();
    let query = find!(namespace, current_names::owner.eq_any(wanted));
    Ok(Op::query(query, move |rows| {
        let found: HashMap<_, _> =
            by_key(rows, None)?.into_values().map(|name| (name.owner.clone(), name)).collect();
        Ok(owners.iter().map(|owner| found.get(owner).cloned()).collect())
    }))
}

/// `scheme` is that of the keys that were looked for, if any were.
fn by_key(rows: Vec<FoundRow>, scheme: Option<&str>) -> Result<HashMap<String, CurrentName>> {
    let mut found = HashMap::with_capacity(rows.len());
    for (stored, state, successor, row) in rows {
        check_not_merged(successor.filter(|_| state == "merged"))?;
        scheme.map_or(Ok(()), |scheme| check_key_scheme(Some(stored), scheme))?;
        found.extend(row.map(|(key, name)| (key, name.0)));
    }
    Ok(found)
}
