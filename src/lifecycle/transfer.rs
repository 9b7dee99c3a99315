//! Moving an owner to another namespace.

use super::IfTaken;
use crate::db::{
    Arg, Fingerprint, HoldRule, Journey, Op, Role, Screening, Wanted, call, composite, cooldown,
    record, subject_arg,
};
use crate::name::NameError;
use crate::registry::{Rulebook, operations};
use crate::types::{
    Change, InvalidInput, Namespace, Outcome, Owner, RequestId, Result, Rules, Subject,
};

/// Where an owner moves to. By default the owner keeps its id and its name, and the transfer is refused if that is not
/// possible.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Transfer<'a> {
    pub(crate) target: &'a Namespace,
    pub(crate) owner: Option<&'a Owner>,
    pub(crate) name: Option<&'a str>,
    pub(crate) if_taken: IfTaken<'a>,
}

impl<'a> Transfer<'a> {
    /// A transfer to this namespace.
    pub fn to(target: &'a Namespace) -> Self {
        Self { target, owner: None, name: None, if_taken: IfTaken::Refuse }
    }

    /// The owner's id in the target.
    pub fn with_owner(mut self, owner: &'a Owner) -> Self {
        self.owner = Some(owner);
        self
    }

    /// The name to ask for in the target. A transfer into another class must give a name. If the name is not the
    /// owner's current name, it counts as a rename, so it obeys the cooldown and starts a new cooldown.
    pub fn with_name(mut self, name: &'a str) -> Self {
        self.name = Some(name);
        self
    }

    /// What to do when the name is not free in the target, or the target's policy refuses it.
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
    /// The change in the source.
    pub departure: Change,
    /// The change in the target, with the name that the owner has there.
    pub arrival: Change,
}

record! { Transferred { departure, arrival } }

operations! {
    /// Moves an owner to another namespace of this database. For another database, see [`depart`](Self::depart). The
    /// owner is always in exactly one of the two namespaces. Its cooldown and bars go with it, and the name that it
    /// leaves is held as after a release. Names that are held for it in the target stay held under its new id. Unless
    /// the transfer gives a name, this call takes a second round trip.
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

/// A transfer as its target sees it.
pub(crate) struct Terms<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) owner: &'a Owner,
    pub(crate) arg: Arg,
    pub(crate) screening: Screening,
    /// What the policy has against a name that was typed.
    pub(crate) name_error: Option<NameError>,
    pub(crate) fingerprint: Fingerprint,
}

impl<'a> Terms<'a> {
    pub(crate) fn new(
        operation: &str,
        rulebook: &'a Rulebook,
        subject: &'a Subject,
        transfer: Transfer<'a>,
    ) -> Result<Self> {
        let (old_id, target) = (subject.existing_owner()?, transfer.target);
        let owner = transfer.owner.unwrap_or(old_id);
        rulebook.admit([target])?;
        let (old_rules, rules) = (rulebook.of_subject(subject), rulebook.of_owner(target, owner));

        let wanted = match transfer.name {
            Some(name) => Wanted::of(rules, subject, name)?,
            None if subject.namespace().class() == target.class() => Wanted::Nothing,
            None => return Err(InvalidInput::NameNeeded.into()),
        };
        let (fallback, journey) =
            (transfer.if_taken.wanted(rules, subject)?, Journey::between(old_rules, rules));
        Ok(Self {
            rules,
            owner,
            arg: composite!(arrival_terms(
                owner,
                &wanted,
                &fallback,
                &Wanted::Placeholder(rules.placeholder_stem()?),
                cooldown(old_rules, subject).max(cooldown(rules, subject)),
                journey,
            )),
            screening: Screening::for_arrival(rules, subject, journey),
            name_error: wanted.error().or(fallback.error()),
            fingerprint: Fingerprint::of(operation)
                .and(old_id.as_str())
                .and(target.as_str())
                .and(owner.as_str())
                .and_name(&wanted)
                .and_name(&fallback),
        })
    }
}

fn transfer(
    rulebook: &Rulebook,
    subject: &Subject,
    transfer: Transfer<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Transferred>>> {
    if subject.namespace() == transfer.target {
        return Err(InvalidInput::SameNamespace.into());
    }
    let (rules, terms) =
        (rulebook.of_subject(subject), Terms::new("transfer", rulebook, subject, transfer)?);

    let call = call!(transfer(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::of(subject))?,
        request = terms.fingerprint.request(subject.actor(), request_id, rules),
        target = transfer.target,
        target_scheme = terms.rules.key_scheme(),
        terms = terms.arg,
        hold = HoldRule::draw(rules.release_hold)?,
        quota = rules.release_hold_quota,
    ));
    Ok(call.within(rules.wait_limit).screened(terms.screening, move |reply| {
        reply.with_name_error(terms.name_error).into_outcome()
    }))
}
