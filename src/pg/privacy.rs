//! Exporting and erasing what is kept about an owner or an account.
//!
//! The calls are [`export_owner`](crate::PgNameRegistry::export_owner),
//! [`export_account`](crate::PgNameRegistry::export_account),
//! [`erase_owner`](crate::PgNameRegistry::erase_owner) and
//! [`erase_account`](crate::PgNameRegistry::erase_account).
//!
//! The registry knows which account acted for an owner, not whose the owner is: an officer who
//! renamed a guild does not own it. So the host lists an account's own characters.

use chrono::{DateTime, Utc};
use diesel::sql_types::{Array, Bool, Record, Text, Timestamptz};

use super::Classes;
use super::call::{Arg, Call};
use super::op::{Op, Row};
use super::reply::Reply;
use super::rows::{ChangeRow, ChangeSql, ClaimRow, ClaimSql};
use crate::input::check_list;
use crate::{Actor, Change, Claim, Namespace, Owner, Refusal, RequestId, Result};

/// Everything kept about some owners, and about an account.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Export {
    /// Current and last names, reservations, holds, and blocks that the account placed. A hold's
    /// secret end is left out.
    pub claims: Vec<Claim>,
    /// The owners' changes and those that the account made, oldest first. They can name other
    /// actors, such as staff.
    pub changes: Vec<Change>,
    /// The account's requests that are still on record.
    pub requests: Vec<KeptRequest>,
    /// The account's rate limits that are still on record.
    pub rates: Vec<KeptRate>,
}

/// The record of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KeptRequest {
    /// Where it was made.
    pub namespace: Namespace,
    /// Its id.
    pub request_id: RequestId,
    /// When it may be swept.
    pub kept_until: DateTime<Utc>,
}

/// The record of attempts under a [`RateLimit`](crate::RateLimit).
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KeptRate {
    /// Where they were made.
    pub namespace: Namespace,
    /// The limit's action.
    pub action: String,
    /// When it may be swept.
    pub kept_until: DateTime<Utc>,
}

operations! {
    /// Everything kept about an owner, under every id that transfers and merges have given it.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](Refusal::UnknownOwner).
    fn export_owner(namespace: &Namespace, owner: &Owner) -> Export, [namespace];

    /// Everything kept about an account in every namespace, and about the owners listed as its own.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](Refusal::UnknownOwner) when a listed owner is unknown.
    fn export_account(account: &Actor, owners: &[(&Namespace, &Owner)]) -> Export, [];

    /// Erases an owner's names for good, under every id that it has had, and frees them. Returns a
    /// change of kind [`Erased`](crate::ChangeKind::Erased) for each of those ids, which the outbox
    /// delivers too.
    ///
    /// Its changes keep their positions and lose their names, actors and reasons. Its requests
    /// replay as [`Erased`](Refusal::Erased). Its id stays, and cannot be created again. A staff
    /// block on a name that it once had stays too, since nothing ties that to the owner.
    ///
    /// Erasing again changes nothing and returns no change, so it takes no request id.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](Refusal::UnknownOwner), [`Pending`](Refusal::Pending) or
    /// [`Paused`](Refusal::Paused).
    fn erase_owner(namespace: &Namespace, owner: &Owner) -> Vec<Change>, [namespace];

    /// Erases the listed owners as [`erase_owner`](Self::erase_owner) does, and takes the account
    /// out of every namespace: its reservations, holds and rate limits go, and other owners' changes
    /// no longer name it. Only the keys of its requests stay, until they are swept.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let character = Owner::new("character", 1001)?;
    /// assert_eq!(names.export_account(conn, account, &[(world, &character)])?.claims[0].name, "Arin");
    ///
    /// names.erase_account(conn, account, &[(world, &character)])?;
    /// assert!(names.lookup(conn, world, "Arin")?.is_none());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `erase_owner`. Nothing is erased then.
    fn erase_account(account: &Actor, owners: &[(&Namespace, &Owner)]) -> Vec<Change>, [];
}

type ExportRow = (bool, Vec<ClaimRow>, Vec<ChangeRow>, Vec<(String, String, bool, DateTime<Utc>)>);

impl Row for ExportRow {
    type Sql = Record<(
        Bool,
        Array<Record<ClaimSql>>,
        Array<Record<ChangeSql>>,
        Array<Record<(Text, Text, Bool, Timestamptz)>>,
    )>;
}

#[allow(clippy::unused_self, reason = "every operation has this shape")]
impl Classes {
    fn export_owner(&self, namespace: &Namespace, owner: &Owner) -> Result<Op<ExportRow, Export>> {
        Ok(call_about("export", None, &[(namespace, owner)])?.decode(read_export))
    }

    fn export_account(
        &self,
        account: &Actor,
        owners: &[(&Namespace, &Owner)],
    ) -> Result<Op<ExportRow, Export>> {
        Ok(call_about("export", Some(account), owners)?.decode(read_export))
    }

    fn erase_owner(&self, namespace: &Namespace, owner: &Owner) -> Result<Op<Reply, Vec<Change>>> {
        Ok(call_about("erase", None, &[(namespace, owner)])?.decode(read_erasure))
    }

    fn erase_account(
        &self,
        account: &Actor,
        owners: &[(&Namespace, &Owner)],
    ) -> Result<Op<Reply, Vec<Change>>> {
        Ok(call_about("erase", Some(account), owners)?.decode(read_erasure))
    }
}

fn call_about(
    routine: &'static str,
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
) -> Result<Call> {
    check_list(owners)?;
    let (namespaces, owners) =
        owners.iter().map(|(namespace, owner)| (namespace.to_string(), owner.to_string())).unzip();
    Ok(Call::new(
        routine,
        vec![account.map(Actor::as_str).into(), Arg::Texts(namespaces), Arg::Texts(owners)],
    ))
}

fn read_erasure(reply: Reply) -> Result<Vec<Change>> {
    Ok(ChangeRow::changes(reply.accepted()?.changes))
}

fn read_export((has_unknown_owner, claims, changes, records): ExportRow) -> Result<Export> {
    if has_unknown_owner {
        return Err(Refusal::UnknownOwner.into());
    }
    let mut export = Export {
        claims: Vec::new(),
        changes: ChangeRow::changes(changes),
        requests: Vec::new(),
        rates: Vec::new(),
    };

    // A row comes once for its owner and once for its actor.
    export.changes.sort_by_cached_key(|change| {
        (change.changed_at, change.namespace.clone(), change.owner.clone())
    });
    export.changes.dedup();
    for ClaimRow { mut claim, end_is_secret, .. } in claims {
        claim.ends_at = claim.ends_at.filter(|_| !end_is_secret);
        if !export.claims.contains(&claim) {
            export.claims.push(claim);
        }
    }

    for (namespace, id, is_rate, kept_until) in records {
        let namespace = namespace.parse()?;
        if is_rate {
            export.rates.push(KeptRate { namespace, action: id, kept_until });
        } else {
            export.requests.push(KeptRequest { namespace, request_id: id.parse()?, kept_until });
        }
    }
    Ok(export)
}
