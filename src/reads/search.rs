//! Finding names by their beginning.

use diesel::sql_types::{Array, Nullable, Record};

use crate::db::rows::{NameRow, NameSql};
use crate::db::{Op, Reply, ReplySql, Row, call};
use crate::name::MAX_NAME_BYTES;
use crate::name::Name;
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Page, Result, Rules, check_limit};

operations! {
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
    fn search(&self, namespace: &Namespace, prefix: &str, page: Page<&str>) -> Vec<CurrentName> {
        in namespace => search(self.rules(namespace), namespace, prefix, page)
    }
}

type SearchRow = (Option<Reply>, Vec<NameRow>);

impl Row for SearchRow {
    type Sql = Record<(Nullable<ReplySql>, Array<Record<NameSql>>)>;
}

fn search(
    rules: &Rules,
    namespace: &Namespace,
    prefix: &str,
    page: Page<&str>,
) -> Result<Op<SearchRow, Vec<CurrentName>>> {
    let scheme = rules.key_scheme();
    let from = rules.policy.prefix_key(prefix)?;
    let after = page.after.map(|name| rules.policy.adopt(name)).transpose()?;
    // Past every key with this prefix: no name is long enough to go on in that way.
    let below = from.chars().chain([char::MAX; MAX_NAME_BYTES / 4 + 1]).collect::<String>();

    let after = after.as_ref().map(Name::name_key);
    let call = call!(search_names(
        namespace,
        scheme,
        from.as_str(),
        below.as_str(),
        after,
        check_limit(page.limit)?
    ));
    Ok(call.decode(|(refusal, rows): SearchRow| match refusal {
        Some(refusal) => Err(refusal.into_error()),
        None => Ok(rows.into_iter().map(|row| row.0).collect()),
    }))
}
