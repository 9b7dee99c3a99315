//! What a rename screen shows.

use chrono::{DateTime, Utc};
use diesel::sql_types::{Array, Nullable, Record, Timestamptz};

use crate::db::rows::{ClaimRow, ClaimSql, MaybeText, NameRow, NameSql};
use crate::db::{Op, Reply, ReplySql, Row, call, rules_arg};
use crate::registry::operations;
use crate::types::{Claim, CurrentName, Namespace, Party, Result, Rules};

/// How an owner or an account stands in a namespace. It is for that player, so it names no other
/// account and gives no secret end. An account has only `claims`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Status {
    /// The owner's name. `None` when it is unknown or deleted.
    pub current: Option<CurrentName>,
    /// When its cooldown ends, if it is in one.
    pub cooldown_until: Option<DateTime<Utc>>,
    /// The name that the host [reclaimed](crate::PgNameRegistry::reclaim) or gave to a rival, while the
    /// owner has the placeholder that it got instead. Offer it back if it is still available.
    pub lost_name: Option<String>,
    /// The names that are reserved or held for it.
    pub claims: Vec<Claim>,
}

operations! {
    /// An owner's name, cooldown and holds, or an account's holds, in one read. It works on a standby.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let status = names.status(conn, world, &Owner::new("character", 1001)?)?;
    /// assert_eq!(status.current.map(|current| current.name).as_deref(), Some("Arin"));
    /// assert_eq!(status.cooldown_until, None);
    /// assert!(names.status(conn, world, account)?.claims.is_empty());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), as from every read of current names.
    fn status<'a>(&self, namespace: &Namespace, party: impl Into<Party<'a>>) -> Status {
        in namespace => status(self.rules(namespace), namespace, party.into())
    }
}

type StatusRow =
    (Option<Reply>, Option<NameRow>, Option<DateTime<Utc>>, Option<String>, Vec<ClaimRow>);

impl Row for StatusRow {
    type Sql = Record<(
        Nullable<ReplySql>,
        Nullable<Record<NameSql>>,
        Nullable<Timestamptz>,
        MaybeText,
        Array<Record<ClaimSql>>,
    )>;
}

fn status(rules: &Rules, namespace: &Namespace, party: Party<'_>) -> Result<Op<StatusRow, Status>> {
    let call = call!(status(namespace, rules_arg(rules, None)?, Some(party)));
    Ok(call.decode(|(refusal, name, cooldown_until, lost_name, claims): StatusRow| {
        let claims = claims.into_iter().map(ClaimRow::for_a_player).collect();
        Reply::unless(
            refusal,
            Status { current: name.map(|row| row.0), cooldown_until, lost_name, claims },
        )
    }))
}
