//! Freeing the names of owners that are no longer played.

use std::collections::HashSet;

use crate::db::{Op, Reply, call, stems};
use crate::registry::operations;
use crate::types::{
    Actor, Change, Error, Field, HoldLength, InvalidInput, Namespace, Outcome, Owner, Refusal,
    Result, Rules, Version, check_list,
};

operations! {
    /// Takes the names of a batch of inactive owners. Each owner stays, with a placeholder, and its old name is held
    /// for it for a time. With [`HoldLength::Between`], each name becomes free at a secret time in that window.
    ///
    /// There is an answer for each owner, in the same order. An owner is skipped, with a refusal, if it is no longer at
    /// the version given, has a placeholder or a reservation, or is deleted. Sending an owner and version again is a
    /// replay, so a run can be resumed at any point, and needs no request id.
    ///
    /// The registry does not see logins. So first lock your own rows for these owners, and check there that the owners
    /// are still inactive. With about a hundred owners in a transaction, those locks are brief.
    ///
    /// # Errors
    ///
    /// [`Paused`](Refusal::Paused), for the whole batch. [`InvalidInput`] for more than
    /// [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) owners, an owner that is listed twice, or a window that ends before
    /// it starts.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// # const DAY: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
    /// let arin = names.lookup(conn, world, "Arin")?.expect("Arin is there");
    /// let (job, window) = (Actor::new("clean-up")?, HoldLength::Between(30 * DAY, 37 * DAY));
    /// let answers = names.reclaim(conn, world, &job, &[(arin.owner.clone(), arin.version)], window, "inactive")?;
    ///
    /// assert!(matches!(answers[0], Ok(Outcome::Applied(_))));
    /// assert_eq!(names.status(conn, world, &arin.owner)?.lost_name.as_deref(), Some("Arin"));
    /// # Ok(()) }) }
    /// ```
    fn reclaim(
        &self,
        namespace: &Namespace,
        staff: &Actor,
        owners: &[(Owner, Version)],
        hold: HoldLength,
        reason: &str,
    ) -> Vec<Result<Outcome<Change>, Refusal>> {
        in namespace => reclaim(self.rulebook.of_all_kinds(namespace), namespace, staff, owners, hold, reason)
    }
}

type Answers = Vec<Result<Outcome<Change>, Refusal>>;

fn reclaim(
    rules: &Rules,
    namespace: &Namespace,
    staff: &Actor,
    owners: &[(Owner, Version)],
    hold: HoldLength,
    reason: &str,
) -> Result<Op<Answers>> {
    check_list(owners)?;
    hold.check()?;
    if owners.iter().map(|(owner, _)| owner).collect::<HashSet<_>>().len() < owners.len() {
        return Err(InvalidInput::RepeatedOwner.into());
    }
    let (ids, versions): (Vec<_>, Vec<_>) =
        owners.iter().map(|(owner, version)| (owner.to_string(), i64::from(*version))).unzip();

    let call = call!(reclaim(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        staff = staff,
        owners = ids,
        versions = versions,
        lengths = owners.iter().map(|_| hold.draw()).collect::<Result<Vec<_>>>()?,
        is_secret = hold.is_secret(),
        stems = stems(rules)?,
        reason = Field::Reason.text(reason)?,
    ));
    Ok(call.within(rules.wait_limit).list(|replies: Vec<Reply<Change>>| {
        let answer = |reply: Reply<Change>| match reply.into_outcome() {
            Err(Error::Refused(refusal)) => Ok(Err(refusal)),
            other => other.map(Ok),
        };
        replies.into_iter().map(answer).collect()
    }))
}
