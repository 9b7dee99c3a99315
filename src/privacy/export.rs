//! Everything that is kept about owners and accounts.

use chrono::{DateTime, Utc};
use diesel::sql_types::{Array, BigInt, Bool, Record, Text, Timestamptz};

use super::{at_indexes, columns, peers};
use crate::db::rows::{ChangeRow, ChangeSql, ClaimRow, ClaimSql, HoldRecordRow, HoldRecordSql};
use crate::db::{Op, Row, call};
use crate::registry::{Rulebook, operations};
use crate::types::{
    Actor, Change, Claim, HoldRecord, Namespace, Owner, Peer, Refusal, RequestId, Result,
};

/// Everything kept about some owners, and about an account. It is for a player, so it names no other
/// account and gives no reason of the staff's.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Export {
    /// Current and last names, reservations, holds, and blocks that the account placed. A hold's
    /// secret end is left out.
    pub claims: Vec<Claim>,
    /// The owners' changes and those that the account made, oldest first.
    pub changes: Vec<Change>,
    /// The placing and lifting of holds that concern the owners or the account, oldest first.
    pub hold_records: Vec<HoldRecord>,
    /// The account's requests that are still on record.
    pub requests: Vec<KeptRequest>,
    /// The account's rate limits that are still on record.
    pub rates: Vec<KeptRate>,
    /// The listed owners that the registry has never had.
    pub unknown: Vec<Peer>,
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
    /// Everything kept about an owner, under every id that transfers and merges have given it. It
    /// names no actor, since the owner may have belonged to others before.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](Refusal::UnknownOwner).
    fn export_owner(&self, namespace: &Namespace, owner: &Owner) -> Export {
        in namespace => export(&self.rulebook, None, &[(namespace, owner)])
    }

    /// Everything kept about an account in every namespace, and about the owners listed as its own.
    ///
    /// # Errors
    ///
    /// Only those of the database. An unknown owner is no error: the export lists it.
    fn export_account(&self, account: &Actor, owners: &[(&Namespace, &Owner)]) -> Export {
        export(&self.rulebook, Some(account), owners)
    }
}

type ExportRow = (
    Vec<i64>,
    Vec<ClaimRow>,
    Vec<ChangeRow>,
    Vec<(String, String, bool, DateTime<Utc>)>,
    Vec<HoldRecordRow>,
);

impl Row for ExportRow {
    type Sql = Record<(
        Array<BigInt>,
        Array<Record<ClaimSql>>,
        Array<Record<ChangeSql>>,
        Array<Record<(Text, Text, Bool, Timestamptz)>>,
        Array<Record<HoldRecordSql>>,
    )>;
}

fn export(
    rulebook: &Rulebook,
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
) -> Result<Op<ExportRow, Export>> {
    rulebook.admit(owners.iter().map(|(namespace, _)| *namespace))?;
    let ((namespaces, ids), listed) = (columns(owners)?, peers(owners));
    let is_of_one_owner = account.is_none();
    let call = call!(export_known(account.map(Actor::as_str), namespaces, ids));
    Ok(call.decode(move |row| match read_export(row, &listed)? {
        export if is_of_one_owner && !export.unknown.is_empty() => {
            Err(Refusal::UnknownOwner.into())
        }
        export => Ok(export),
    }))
}

fn read_export(
    (unknown, claims, changes, records, holds): ExportRow,
    listed: &[Peer],
) -> Result<Export> {
    let mut export = Export {
        claims: Vec::new(),
        changes: ChangeRow::changes(changes),
        hold_records: holds.into_iter().map(|row| row.0).collect(),
        requests: Vec::new(),
        rates: Vec::new(),
        unknown: at_indexes(listed, unknown.into_iter().filter_map(|index| index.try_into().ok())),
    };

    // A row comes once for its owner and once for its actor.
    export.changes.sort_by_cached_key(|change| {
        (change.changed_at, change.namespace.clone(), change.owner.clone())
    });
    export.changes.dedup();
    export.hold_records.sort_by_key(|record| (record.recorded_at, record.id));
    export.hold_records.dedup();
    for claim in claims.into_iter().map(ClaimRow::for_a_player) {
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
