//! Deleting, restoring and moving owners.

use super::Classes;
use super::call::call;
use super::op::Op;
use super::reply::Reply;
use super::write::{Fingerprint, Wanted, rules_arg};
use crate::{Change, InvalidInput, Namespace, Outcome, Owner, RequestId, Result, Rules, Subject};

/// What to do when an owner that is restored or transferred cannot have its name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfTaken<'a> {
    /// Refuse, and change nothing.
    #[default]
    Refuse,
    /// Take this name instead. The policy checks it even if it turns out not to be needed.
    Rename(&'a str),
    /// Take a placeholder, and flag the owner as needing a name.
    Placeholder,
}

impl IfTaken<'_> {
    fn wanted(self, rules: &Rules) -> Result<Wanted> {
        match self {
            Self::Refuse => Ok(Wanted::Nothing),
            Self::Rename(name) => Wanted::parse(rules, name),
            Self::Placeholder => rules.placeholder_stem().map(Wanted::Placeholder),
        }
    }
}

/// Where an owner moves to. By default it keeps its id and its name, or is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Transfer<'a> {
    target: &'a Namespace,
    owner: Option<&'a Owner>,
    name: Option<&'a str>,
    if_taken: IfTaken<'a>,
}

impl<'a> Transfer<'a> {
    /// A move to this namespace.
    pub fn to(target: &'a Namespace) -> Self {
        Self { target, owner: None, name: None, if_taken: IfTaken::Refuse }
    }

    /// The owner's id in the target.
    pub fn with_owner(mut self, owner: &'a Owner) -> Self {
        self.owner = Some(owner);
        self
    }

    /// The name to ask for in the target. A move into another class must give one.
    pub fn with_name(mut self, name: &'a str) -> Self {
        self.name = Some(name);
        self
    }

    /// What to do when the name is not free in the target.
    pub fn if_taken(mut self, fallback: IfTaken<'a>) -> Self {
        self.if_taken = fallback;
        self
    }
}

/// The two changes of a transfer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Transferred {
    /// In the source.
    pub departure: Change,
    /// In the target, with the name that the owner has there.
    pub arrival: Change,
}

operations! {
    /// Deletes an owner softly. Its name is free at once, or held for the actor under
    /// [`Rules::with_release_hold`]. Its history stays, and its id cannot be created again.
    ///
    /// # Errors
    ///
    /// Refused when the owner is unknown, released already, stale or pending.
    fn release(subject: &Subject, request_id: &RequestId) -> Outcome<Change>, [subject.namespace()];

    /// Undoes a release, under the old name if that is still free.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let _ = names.release(conn, &arin, &RequestId::new(1)?)?;
    ///
    /// let newcomer = Subject::creation(world, &Actor::new(8)?, &Owner::new("character", 1002)?);
    /// let _ = names.claim(conn, &newcomer, "Arin", &RequestId::new(2)?)?;
    ///
    /// let change = names.restore(conn, &arin, IfTaken::Placeholder, &RequestId::new(3)?)?;
    /// assert!(change.into_inner().needs_name);
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Taken`](crate::Refusal::Taken) or [`Held`](crate::Refusal::Held) when neither the old name nor the
    /// fallback is free; [`NotReleased`](crate::Refusal::NotReleased); an unknown or stale owner.
    fn restore(subject: &Subject, if_taken: IfTaken<'_>, request_id: &RequestId) -> Outcome<Change>,
        [subject.namespace()];

    /// Moves an owner to another namespace of this database. It is never in both or in neither.
    /// Its cooldown goes with it, and the name that it leaves is held as after a release.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let target = Namespace::new("world-2", "character")?;
    /// let transfer = Transfer::to(&target).if_taken(IfTaken::Placeholder);
    ///
    /// let moved = names.transfer(conn, &arin, transfer, &RequestId::new(1)?)?.into_inner();
    /// assert_eq!(moved.arrival.new_name.as_deref(), Some("Arin"));
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// Refused when the name is not free in the target, when another owner has or had the id
    /// there, or when the owner is unknown, released, stale or pending.
    fn transfer(subject: &Subject, transfer: Transfer<'_>, request_id: &RequestId) -> Outcome<Transferred>,
        [subject.namespace()];

}

impl Classes {
    fn release(
        &self,
        subject: &Subject,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Change>>> {
        let rules = self.rules(subject.namespace());
        let request = Fingerprint::of("release")
            .and(subject.existing_owner()?.as_str())
            .request(request_id, rules);

        let call = call!(release(
            subject.namespace(),
            rules_arg(rules, rules.release_hold)?,
            subject,
            request
        ));
        Ok(call.decode(Reply::into_change))
    }

    fn restore(
        &self,
        subject: &Subject,
        if_taken: IfTaken<'_>,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Change>>> {
        let rules = self.rules(subject.namespace());
        let fallback = if_taken.wanted(rules)?;
        let request = Fingerprint::of("restore")
            .and(subject.existing_owner()?.as_str())
            .and_name(&fallback)
            .request(request_id, rules);

        let call = call!(restore(
            subject.namespace(),
            rules_arg(rules, None)?,
            subject,
            request,
            &fallback
        ));
        Ok(call
            .decode(move |reply: Reply| reply.with_name_error(fallback.into_error()).into_change()))
    }

    fn transfer(
        &self,
        subject: &Subject,
        transfer: Transfer<'_>,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Transferred>>> {
        let (source, target) = (subject.namespace(), transfer.target);
        let (source_rules, target_rules) = (self.rules(source), self.rules(target));
        if source == target {
            return Err(InvalidInput::SameNamespace.into());
        }

        let owner = subject.existing_owner()?;
        let target_owner = transfer.owner.unwrap_or(owner);
        let wanted = match transfer.name {
            Some(name) => Wanted::parse(target_rules, name)?,
            None if source.class() == target.class() => Wanted::Nothing,
            None => return Err(InvalidInput::NameNeeded.into()),
        };
        let fallback = transfer.if_taken.wanted(target_rules)?;
        let request = Fingerprint::of("transfer")
            .and(owner.as_str())
            .and(target.as_str())
            .and(target_owner.as_str())
            .and_name(&wanted)
            .and_name(&fallback)
            .request(request_id, source_rules);

        let call = call!(transfer(
            source,
            rules_arg(source_rules, source_rules.release_hold)?,
            subject,
            request,
            target,
            target_rules.key_scheme(),
            target_owner,
            &wanted,
            &fallback,
        ));
        Ok(call.decode(move |reply: Reply| {
            reply.with_name_error(wanted.into_error().or(fallback.into_error())).into_outcome(
                |reply| {
                    let arrival = reply.take_last_change()?;
                    Ok(Transferred { departure: reply.take_last_change()?, arrival })
                },
            )
        }))
    }
}
