//! What a rename screen shows.

use chrono::{DateTime, Utc};

use crate::db::{Op, Verdict, call, record};
use crate::registry::operations;
use crate::types::{Claim, ClaimKind, CurrentName, Namespace, Party, Rules};

/// The state of an owner or an account in a namespace. It is meant for that player, so it names no other account and
/// does not show when a secret hold ends. For an account, only `claims` is filled in.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Status {
    /// The owner's name. `None` if the owner is unknown or deleted.
    pub current: Option<CurrentName>,
    /// When the owner's cooldown ends, if it is in a cooldown.
    pub cooldown_until: Option<DateTime<Utc>>,
    /// The name that the owner had before its placeholder, unless it sold that name or lost it by a sanction.
    /// Offer it back if [`check_for`](crate::PgNameRegistry::check_for) says that it is available.
    pub lost_name: Option<String>,
    /// The names that are reserved or held for the owner or the account.
    pub claims: Vec<Claim>,
}

operations! {
    /// An owner's name, cooldown and holds, or an account's holds, in one read. It works on a standby.
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), as from every read of current names.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let status = names.status(conn, world, &Owner::new("character", 1001)?)?;
    /// assert_eq!(status.current.map(|current| current.name).as_deref(), Some("Arin"));
    /// assert_eq!(status.cooldown_until, None);
    /// assert!(names.status(conn, world, account)?.claims.is_empty());
    /// # Ok(()) }) }
    /// ```
    fn status<'a>(&self, namespace: &Namespace, party: impl Into<Party<'a>>) -> Status {
        in namespace => status(self.rulebook.of_all_kinds(namespace), namespace, party.into())
    }
}

record! {
    struct StatusRow {
        verdict: Option<Verdict>,
        current: Option<CurrentName>,
        cooldown_until: Option<DateTime<Utc>>,
        claim: Option<Claim>,
    }
}

fn status(rules: &Rules, namespace: &Namespace, party: Party<'_>) -> Op<Status> {
    let call = call!(status(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        party = Some(party),
        cooldown = match party {
            Party::Owner(owner) => rules.of_kind(owner.kind()).cooldown,
            Party::Account(_) => None,
        },
    ));
    call.within(rules.wait_limit).rows(|rows: Vec<StatusRow>| {
        let mut status =
            Status { current: None, cooldown_until: None, lost_name: None, claims: Vec::new() };
        for row in rows {
            Verdict::check(row.verdict)?;
            match row.claim {
                None => (status.current, status.cooldown_until) = (row.current, row.cooldown_until),
                Some(lost) if lost.kind == ClaimKind::Lost => {
                    status.lost_name = status.current.is_some().then_some(lost.name)
                }
                Some(claim) => status.claims.push(claim),
            }
        }
        Ok(status)
    })
}
