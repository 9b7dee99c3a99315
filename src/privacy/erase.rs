//! Erasing owners and accounts.

use std::ops::Deref;

use super::columns;
use crate::db::{Op, Verdict, call, record};
use crate::registry::{Rulebook, operations};
use crate::types::{Actor, Change, Namespace, Owner, Passport, Peer, Result, Rules};

/// What the erasure of an account did. It derefs to its changes, and iterates over them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Erasure {
    /// A change of kind [`Erased`](crate::ChangeKind::Erased) for each id of each listed owner.
    pub changes: Vec<Change>,
    /// The listed owners that the registry has never had.
    pub unknown: Vec<Peer>,
    /// The passports of the owners that have also been in other databases. In each of those databases, call
    /// [`ids_with`](crate::PgNameRegistry::ids_with) for each passport, and erase the ids that it returns.
    pub passports: Vec<Passport>,
}

impl Deref for Erasure {
    type Target = [Change];

    fn deref(&self) -> &[Change] {
        &self.changes
    }
}

impl IntoIterator for Erasure {
    type Item = Change;
    type IntoIter = std::vec::IntoIter<Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.into_iter()
    }
}

impl<'a> IntoIterator for &'a Erasure {
    type Item = &'a Change;
    type IntoIter = std::slice::Iter<'a, Change>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.iter()
    }
}

operations! {
    /// Erases an owner's names permanently, under every id that the owner has had in this database, and frees the
    /// names. Returns a change of kind [`Erased`](crate::ChangeKind::Erased) for each of those ids, which the outbox
    /// delivers too.
    ///
    /// The owner's changes keep their positions and lose their names, actors and reasons. Its requests replay as
    /// [`Erased`](crate::Refusal::Erased). Its id stays, and cannot be created again. A staff block on a name that it
    /// once had stays too, without its reason.
    ///
    /// If the owner has been in other databases too, its [export](crate::privacy::Export::passports) says so.
    ///
    /// Erasing again changes nothing and returns no change, so it takes no request id.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](crate::Refusal::UnknownOwner), [`Pending`](crate::Refusal::Pending) or
    /// [`Paused`](crate::Refusal::Paused).
    fn erase_owner(&self, namespace: &Namespace, owner: &Owner) -> Vec<Change> {
        in namespace => erase(self.rules(namespace), None, &[(namespace, owner)], |erasure| erasure.changes)
    }

    /// Erases the listed owners as [`erase_owner`](Self::erase_owner) does, and takes the account out of every
    /// namespace. The account's reservations, promises and rate limits are deleted, and other owners' changes no longer
    /// name it. Only the keys of its requests stay, until they are swept.
    ///
    /// # Errors
    ///
    /// [`Pending`](crate::Refusal::Pending) or [`Paused`](crate::Refusal::Paused). Nothing is erased then. An unknown
    /// owner is not an error, and is listed in the answer.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let character = Owner::new("character", 1001)?;
    /// assert_eq!(names.export_account(conn, account, &[(world, &character)])?.claims[0].name, "Arin");
    ///
    /// names.erase_account(conn, account, &[(world, &character)])?;
    /// assert!(names.lookup(conn, world, "Arin")?.is_none());
    /// # Ok(()) }) }
    /// ```
    fn erase_account(&self, account: &Actor, owners: &[(&Namespace, &Owner)]) -> Erasure {
        erase_account(&self.rulebook, account, owners)
    }
}

fn erase_account(
    rulebook: &Rulebook,
    account: &Actor,
    owners: &[(&Namespace, &Owner)],
) -> Result<Op<Erasure>> {
    rulebook.admit(owners.iter().map(|(namespace, _)| *namespace))?;
    erase(&rulebook.others, Some(account), owners, |erasure| erasure)
}

record! {
    struct ErasureRow {
        verdict: Option<Verdict>,
        change: Option<Change>,
        unknown: Option<Peer>,
        passport: Option<Passport>,
    }
}

fn erase<T: 'static>(
    rules: &Rules,
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
    finish: fn(Erasure) -> T,
) -> Result<Op<T>> {
    let (namespaces, ids) = columns(owners)?;
    let call =
        call!(erase(actor = account.map(Actor::as_str), namespaces = namespaces, owners = ids));
    Ok(call.within(rules.wait_limit).rows(move |rows: Vec<ErasureRow>| {
        let mut erasure =
            Erasure { changes: Vec::new(), unknown: Vec::new(), passports: Vec::new() };
        for row in rows {
            Verdict::check(row.verdict)?;
            erasure.changes.extend(row.change);
            erasure.unknown.extend(row.unknown);
            erasure.passports.extend(row.passport);
        }
        Ok(finish(erasure))
    }))
}
