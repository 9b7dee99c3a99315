//! Everything that is kept about owners and accounts.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::columns;
use crate::db::{Op, Verdict, call, record};
use crate::registry::{Rulebook, operations};
use crate::types::{
    Actor, Change, Claim, HoldRecord, Namespace, Owner, Passport, Peer, Refusal, RequestId, Result,
};

/// Everything kept about some owners, and about an account. It is meant for a player, so it names no other account and
/// leaves out the reasons that staff gave.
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
    /// The passports of the owners that have also been in other databases. In each of those databases, call
    /// [`ids_with`](crate::PgNameRegistry::ids_with) for each passport, to export or erase the rest.
    pub passports: Vec<Passport>,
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
    /// Everything kept about an owner, under every id that transfers and merges have given it. It names no actor, since
    /// the owner may have belonged to other accounts before.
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
    /// Only those of the database. An unknown owner is not an error, and is listed in the export.
    fn export_account(&self, account: &Actor, owners: &[(&Namespace, &Owner)]) -> Export {
        export(&self.rulebook, Some(account), owners)
    }
}

record! { KeptRequest { namespace, request_id, kept_until } }
record! { KeptRate { namespace, action, kept_until } }
record! {
    struct ExportRow {
        claim: Option<Claim>,
        change: Option<Change>,
        hold_record: Option<HoldRecord>,
        request: Option<KeptRequest>,
        rate: Option<KeptRate>,
        unknown: Option<Peer>,
        passport: Option<Passport>,
        verdict: Option<Verdict>,
    }
}

fn export(
    rulebook: &Rulebook,
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
) -> Result<Op<Export>> {
    rulebook.admit(owners.iter().map(|(namespace, _)| *namespace))?;
    let (namespaces, ids) = columns(owners)?;
    let (is_of_one_owner, rules) = match (account, owners) {
        (None, [(namespace, _)]) => (true, rulebook.rules(namespace)),
        _ => (false, &*rulebook.others),
    };
    let call =
        call!(export(actor = account.map(Actor::as_str), namespaces = namespaces, owners = ids));
    Ok(call.within(rules.wait_limit).rows(move |rows| match gather(rows)? {
        export if is_of_one_owner && !export.unknown.is_empty() => {
            Err(Refusal::UnknownOwner.into())
        }
        export => Ok(export),
    }))
}

fn gather(rows: Vec<ExportRow>) -> Result<Export> {
    let mut export = Export {
        claims: Vec::new(),
        changes: Vec::new(),
        hold_records: Vec::new(),
        requests: Vec::new(),
        rates: Vec::new(),
        unknown: Vec::new(),
        passports: Vec::new(),
    };
    let mut claims_by_name = HashMap::<_, Vec<_>>::new();
    for row in rows {
        Verdict::check(row.verdict)?;
        export.passports.extend(row.passport);
        if let Some(claim) = row.claim {
            let namesakes = claims_by_name.entry(claim.name.clone()).or_default();
            if !namesakes.contains(&claim) {
                namesakes.push(claim.clone());
                export.claims.push(claim);
            }
        }
        export.changes.extend(row.change);
        export.hold_records.extend(row.hold_record);
        export.requests.extend(row.request);
        export.rates.extend(row.rate);
        export.unknown.extend(row.unknown);
    }

    // A row comes once for its owner and once for its actor.
    export.changes.sort_by_cached_key(|change| {
        (change.changed_at, change.namespace.clone(), change.owner.clone())
    });
    export.changes.dedup();
    export.hold_records.sort_by_key(|record| (record.recorded_at, record.id));
    export.hold_records.dedup();
    Ok(export)
}
