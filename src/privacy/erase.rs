//! Erasing owners and accounts.

use super::columns;
use crate::db::rows::ChangeRow;
use crate::db::{Op, Reply, call};
use crate::registry::operations;
use crate::types::{Actor, Change, Namespace, Owner, Result, Rules};

operations! {
    /// Erases an owner's names for good, under every id that it has had, and frees them. Returns a
    /// change of kind [`Erased`](crate::ChangeKind::Erased) for each of those ids, which the outbox
    /// delivers too.
    ///
    /// Its changes keep their positions and lose their names, actors and reasons. Its requests
    /// replay as [`Erased`](crate::Refusal::Erased). Its id stays, and cannot be created again. A staff
    /// block on a name that it once had stays too, since nothing ties that to the owner.
    ///
    /// Erasing again changes nothing and returns no change, so it takes no request id.
    ///
    /// # Errors
    ///
    /// [`UnknownOwner`](crate::Refusal::UnknownOwner), [`Pending`](crate::Refusal::Pending) or
    /// [`Paused`](crate::Refusal::Paused).
    fn erase_owner(&self, namespace: &Namespace, owner: &Owner) -> Vec<Change> {
        in namespace => erase(self.rules(namespace), None, &[(namespace, owner)])
    }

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
    fn erase_account(&self, account: &Actor, owners: &[(&Namespace, &Owner)]) -> Vec<Change> {
        erase(&self.rulebook.others, Some(account), owners)
    }
}

fn erase(
    rules: &Rules,
    account: Option<&Actor>,
    owners: &[(&Namespace, &Owner)],
) -> Result<Op<Reply, Vec<Change>>> {
    let (namespaces, owners) = columns(owners)?;
    let call = call!(erase(account.map(Actor::as_str), namespaces, owners));
    Ok(call
        .within(rules.wait_limit)
        .decode(|reply: Reply| Ok(ChangeRow::changes(reply.into_fields()?.changes))))
}
