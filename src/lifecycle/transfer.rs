//! Moving an owner to another namespace.

use super::IfTaken;
use crate::db::{
    Fingerprint, HoldRule, Op, Role, Screening, Wanted, call, cooldown, record, subject_arg,
};
use crate::registry::{Rulebook, operations};
use crate::types::{Change, InvalidInput, Namespace, Outcome, Owner, RequestId, Result, Subject};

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

    /// The name to ask for in the target. A move into another class must give one. If it is
    /// not the owner's name, it counts as a rename, so it obeys the cooldown and starts it.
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

record! { Transferred { departure, arrival } }

operations! {
    /// Moves an owner to another namespace of this database. It is never in both or in neither. Its
    /// cooldown and bars go with it, and the name that it leaves is held as after a release. What
    /// is held for it in the target stays so under its new id. Unless it is given a name, it takes
    /// a second round trip.
    ///
    /// # Errors
    ///
    /// Refused when the name is not free, is a disguise or is banned in the target, when another
    /// owner has or had the id there, or when the owner is unknown, released, stale or pending.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let target = Namespace::new("world-2", "character")?;
    /// let transfer = Transfer::to(&target).if_taken(IfTaken::Placeholder);
    ///
    /// let moved = names.transfer(conn, &arin, transfer, &RequestId::new(1)?)?.into_inner();
    /// assert_eq!(moved.arrival.name(), "Arin");
    /// # Ok(()) }) }
    /// ```
    fn transfer(
        &self,
        subject: &Subject,
        transfer: Transfer<'_>,
        request_id: &RequestId,
    ) -> Outcome<Transferred> {
        in subject.namespace() => self::transfer(&self.rulebook, subject, transfer, request_id)
    }
}

fn transfer(
    rulebook: &Rulebook,
    subject: &Subject,
    transfer: Transfer<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Transferred>>> {
    let (source, target) = (subject.namespace(), transfer.target);
    rulebook.admit([target])?;
    let (source_rules, target_rules) = (rulebook.rules(source), rulebook.rules(target));
    if source == target {
        return Err(InvalidInput::SameNamespace.into());
    }

    let owner = subject.existing_owner()?;
    let target_owner = transfer.owner.unwrap_or(owner);
    let wanted = match transfer.name {
        Some(name) => Wanted::of(target_rules, subject, name)?,
        None if source.class() == target.class() => Wanted::Nothing,
        None => return Err(InvalidInput::NameNeeded.into()),
    };
    let fallback = transfer.if_taken.wanted(target_rules, subject)?;
    let request = Fingerprint::of("transfer")
        .and(owner.as_str())
        .and(target.as_str())
        .and(target_owner.as_str())
        .and_name(&wanted)
        .and_name(&fallback)
        .request(subject.actor(), request_id, source_rules);

    let call = call!(transfer(
        namespace = source,
        key_scheme = source_rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = request,
        target = target,
        target_scheme = target_rules.key_scheme(),
        target_owner = target_owner,
        wanted = &wanted,
        fallback = &fallback,
        cooldown = cooldown(source_rules, subject).max(cooldown(target_rules, subject)),
        hold = HoldRule::draw(source_rules.release_hold)?,
        quota = source_rules.release_hold_quota,
    ));
    let screening = Screening::for_disguises(target_rules, subject);
    Ok(call.within(source_rules.wait_limit).screened(screening, move |reply| {
        reply.with_name_error(wanted.error().or(fallback.error())).into_outcome()
    }))
}
