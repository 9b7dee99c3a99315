//! Reading current names and history. All of it works on a standby.

mod current;
mod history;
mod search;
mod status;
mod tables;
pub(crate) mod view;

use diesel::prelude::*;
use diesel::sql_types::Text;

pub(crate) use self::current::lookup;
pub use self::status::Status;
use self::tables::namespaces;
use crate::db::{Op, Row};
use crate::registry::operations;
use crate::types::{Namespace, Page, Result, check_limit};

operations! {
    /// The namespaces that have been written to, in the order of their text.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn namespaces(&self, page: Page<&Namespace>) -> Vec<Namespace> {
        namespaces(page)
    }
}

impl Row for String {
    type Sql = Text;
}

fn namespaces(page: Page<&Namespace>) -> Result<Op<String, Vec<Namespace>>> {
    let query = namespaces::table
        .filter(namespaces::namespace.gt(page.after.map(Namespace::to_string).unwrap_or_default()))
        .order(namespaces::namespace)
        .limit(check_limit(page.limit)?.into())
        .select(namespaces::namespace);
    Ok(Op::query(query, |rows: Vec<String>| rows.iter().map(|text| Ok(text.parse()?)).collect()))
}
