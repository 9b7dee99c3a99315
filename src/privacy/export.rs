//! Everything that is kept about owners and accounts.

use chrono::{DateTime, Utc};
use diesel::sql_types::{Array, Bool, Record, Text, Timestamptz};

use super::columns;
use crate::db::rows::{ChangeRow, ChangeSql, ClaimRow, ClaimSql};
use crate::db::{Op, Row, call};
use crate::registry::operations;
use crate::types::{Actor, Change, Claim, Namespace, Owner, Refusal, RequestId, Result};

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
    fn export_owner(&self, namespace: &Namespace, owner: &Owner) -> Export {
        in namespace => export(None, &[(namespace, owner)])
    }

    /// Everything kept about an account in every namespace, and about the owners listed as its own.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](Refusal::UnknownOwner) when a listed owner is unknown.
    fn export_account(&self, account: &Actor, owners: &[(&Namespace, &Owner)]) -> Export {
        export(Some(account), owners)
    }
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

fn export(
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
) -> Result<Op<ExportRow, Export>> {
    let (namespaces, owners) = columns(owners)?;
    Ok(call!(export(account.map(Actor::as_str), namespaces, owners)).decode(read_export))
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
