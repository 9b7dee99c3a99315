//! Reading current names and history. All of it works on a standby.

use std::collections::HashMap;

use diesel::prelude::*;
use diesel::sql_types::{Array, Nullable, Record, Text};

use super::Classes;
use super::call::call;
use super::op::{Op, Row};
use super::rows::{ChangeRow, ChangeSql, MaybeText, NameRow, NameSql, check_key_scheme};
use super::tables::{changes, current_names, namespaces};
use crate::input::{check_limit, check_list};
use crate::name::MAX_NAME_BYTES;
use crate::{Change, CurrentName, Name, Namespace, Owner, Page, Result, Version};

operations! {
    /// An owner's name, or `None` when it is unknown or has none.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn name_of(namespace: &Namespace, owner: &Owner) -> Option<CurrentName>, [namespace];

    /// [`name_of`](Self::name_of) for each owner, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) owners.
    fn names_of(namespace: &Namespace, owners: &[Owner]) -> Vec<Option<CurrentName>>, [namespace];

    /// [`lookup`](crate::NameRegistry::lookup) for each name, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) names, or one that `lookup` refuses.
    fn lookup_many(namespace: &Namespace, names: &[&str]) -> Vec<Option<CurrentName>>, [namespace];

    /// The current names that start with a prefix, in any case or width, in the order of their
    /// keys. Every character of the prefix stands for itself, and Hangul matches by whole syllables.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let page = names.search(conn, world, "ar", Page::first(20))?;
    /// assert_eq!(page[0].name, "Arin");
    /// assert!(names.search(conn, world, "ar", Page::after(&page[0].name, 20))?.is_empty());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for a prefix that is too long or has NUL.
    fn search(namespace: &Namespace, prefix: &str, page: Page<&str>) -> Vec<CurrentName>, [namespace];

    /// An owner's changes in this namespace, newest first. After a transfer or a merge,
    /// [`Change::peer`] says where the rest are.
    ///
    /// # Errors
    ///
    /// A page limit out of range. An unknown owner has an empty history.
    fn history(namespace: &Namespace, owner: &Owner, page: Page<Version>) -> Vec<Change>, [namespace];

    /// The changes by which anyone took or left a name, newest first.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for text that cannot be a name at all.
    fn name_history(namespace: &Namespace, name: &str, page: Page<&Change>) -> Vec<Change>, [namespace];

    /// The namespaces that have been written to, in the order of their text.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn namespaces(page: Page<&Namespace>) -> Vec<Namespace>, [];
}

type LookupRow = (String, Option<(String, NameRow)>);

impl Row for LookupRow {
    type Sql = (Text, Nullable<(Text, NameSql)>);
}

type SearchRow = (Option<String>, Vec<NameRow>);

impl Row for SearchRow {
    type Sql = Record<(MaybeText, Array<Record<NameSql>>)>;
}

type NameHistoryRow = (Option<String>, Vec<ChangeRow>);

impl Row for NameHistoryRow {
    type Sql = Record<(MaybeText, Array<Record<ChangeSql>>)>;
}

impl Row for String {
    type Sql = Text;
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

#[allow(clippy::unnecessary_wraps, clippy::unused_self, reason = "every operation has this shape")]
impl Classes {
    pub(super) fn lookup(
        &self,
        namespace: &Namespace,
        name: &str,
    ) -> Result<Op<LookupRow, Option<CurrentName>>> {
        let Some(key) = self.lookup_key(namespace, name)? else { return Ok(Op::Ready(None)) };
        let scheme = self.rules(namespace).key_scheme();

        let query = find_by_key!(namespace, current_names::name_key.eq(key));
        Ok(Op::query(query, move |rows| Ok(by_key(rows, scheme)?.into_values().next())))
    }

    fn lookup_many(
        &self,
        namespace: &Namespace,
        names: &[&str],
    ) -> Result<Op<LookupRow, Vec<Option<CurrentName>>>> {
        check_list(names)?;
        let keys = names
            .iter()
            .map(|name| self.lookup_key(namespace, name))
            .collect::<Result<Vec<_>>>()?;
        let scheme = self.rules(namespace).key_scheme();

        let wanted: Vec<_> = keys.iter().flatten().cloned().collect();
        let query = find_by_key!(namespace, current_names::name_key.eq_any(wanted));
        Ok(Op::query(query, move |rows| {
            let found = by_key(rows, scheme)?;
            Ok(keys.iter().map(|key| found.get(key.as_ref()?).cloned()).collect())
        }))
    }

    /// Text with nothing visible in it is nobody's name. Text past the limits is refused.
    fn lookup_key(&self, namespace: &Namespace, name: &str) -> Result<Option<String>> {
        match self.rules(namespace).policy.adopt(name) {
            Ok(name) => Ok(Some(name.name_key().to_owned())),
            Err(error) if name.len() > MAX_NAME_BYTES || name.contains('\0') => Err(error.into()),
            Err(_) => Ok(None),
        }
    }

    fn name_of(
        &self,
        namespace: &Namespace,
        owner: &Owner,
    ) -> Result<Op<NameRow, Option<CurrentName>>> {
        let query = find_by_owner!(namespace, current_names::owner.eq(owner.to_string()));
        Ok(Op::query(query, |mut rows: Vec<NameRow>| Ok(rows.pop().map(|row| row.0))))
    }

    fn names_of(
        &self,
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

    fn search(
        &self,
        namespace: &Namespace,
        prefix: &str,
        page: Page<&str>,
    ) -> Result<Op<SearchRow, Vec<CurrentName>>> {
        let rules = self.rules(namespace);
        let scheme = rules.key_scheme();
        let from = rules.policy.prefix_key(prefix)?;
        let after = page.after.map(|name| rules.policy.adopt(name)).transpose()?;
        // Past every key with this prefix: no name is long enough to go on in that way.
        let below = from.chars().chain([char::MAX; MAX_NAME_BYTES / 4 + 1]).collect::<String>();

        let after = after.as_ref().map(Name::name_key);
        let call = call!(search(
            namespace,
            from.as_str(),
            below.as_str(),
            after,
            check_limit(page.limit)?
        ));
        Ok(call.decode(move |(stored, rows): SearchRow| {
            check_key_scheme(stored, scheme)?;
            Ok(rows.into_iter().map(|row| row.0).collect())
        }))
    }

    fn history(
        &self,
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
        &self,
        namespace: &Namespace,
        name: &str,
        page: Page<&Change>,
    ) -> Result<Op<NameHistoryRow, Vec<Change>>> {
        let rules = self.rules(namespace);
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

    fn namespaces(&self, page: Page<&Namespace>) -> Result<Op<String, Vec<Namespace>>> {
        let query = namespaces::table
            .filter(
                namespaces::namespace.gt(page.after.map(Namespace::to_string).unwrap_or_default()),
            )
            .order(namespaces::namespace)
            .limit(check_limit(page.limit)?.into())
            .select(namespaces::namespace);
        Ok(Op::query(query, |rows: Vec<String>| {
            rows.iter().map(|text| Ok(text.parse()?)).collect()
        }))
    }
}

fn by_key(rows: Vec<LookupRow>, scheme: &str) -> Result<HashMap<String, CurrentName>> {
    let mut found = HashMap::with_capacity(rows.len());
    for (stored, row) in rows {
        check_key_scheme(Some(stored), scheme)?;
        found.extend(row.map(|(key, name)| (key, name.0)));
    }
    Ok(found)
}
