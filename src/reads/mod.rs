//! Reading current names and history. All of it works on a standby.

mod current;
mod history;
mod search;
mod status;
#[cfg(feature = "diesel")]
pub(crate) mod view;

pub(crate) use self::current::lookup;
pub use self::status::Status;
use crate::db::{Op, call};
use crate::registry::operations;
use crate::types::{Namespace, Page, Result, Rules, check_limit};

operations! {
    /// The namespaces that have been written to, in the order of their text.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn namespaces(&self, page: Page<&Namespace>) -> Vec<Namespace> {
        namespaces(&self.rulebook.others, page)
    }
}

pub(crate) fn namespaces(rules: &Rules, page: Page<&Namespace>) -> Result<Op<Vec<Namespace>>> {
    let after = page.after.map_or("", Namespace::as_str);
    Ok(call!(list_namespaces(after = after, limit = check_limit(page.limit)?))
        .within(rules.wait_limit)
        .rows(Ok))
}
