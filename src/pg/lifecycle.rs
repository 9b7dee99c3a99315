//! Deleting, restoring and moving owners, several claims at once, and holds for accounts.

use std::time::Duration;

use super::Classes;
use super::call::{Arg, call, composite};
use super::op::Op;
use super::reply::{Reply, naming_result};
use super::write::{Fingerprint, Wanted, actor_arg, rules_arg};
use crate::{
    Actor, Change, Error, Field, Hold, InvalidInput, Namespace, Outcome, Owner, Refusal, RequestId,
    Result, Rules, Subject,
};

const MAX_CLAIMS_AT_ONCE: usize = 8;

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
    /// [`Taken`](Refusal::Taken) or [`Held`](Refusal::Held) when neither the old name nor the
    /// fallback is free; [`NotReleased`](Refusal::NotReleased); an unknown or stale owner.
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

    /// Up to eight [`claim`](crate::NameRegistry::claim)s, all or none, such as a guild's name and
    /// its tag. It locks in a fixed order, so two such calls cannot deadlock. The changes come in
    /// the order of the claims.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let guild = Owner::new("guild", 5)?;
    /// let name = Subject::creation(&Namespace::new("world-1", "guild")?, account, &guild);
    /// let tag = Subject::creation(&Namespace::new("world-1", "guild-tag")?, account, &guild);
    ///
    /// let changes = names.claim_all(conn, &[(&name, "Night Watch"), (&tag, "NW")], &RequestId::new(1)?)?;
    /// assert_eq!(changes.into_inner().len(), 2);
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Refusal::OneOf`] says which claim was refused and why. If any claim is a creation, a
    /// replay is [`Error::AlreadyCreated`] with the first such change.
    fn claim_all(claims: &[(&Subject, &str)], request_id: &RequestId) -> Outcome<Vec<Change>>, [];

    /// Keeps a name for an account that has no character yet, as in a pre-launch event. The
    /// account redeems it with an ordinary `claim` or `reserve`. Holding the same name again sets
    /// a new end.
    ///
    /// # Errors
    ///
    /// Refused when the name is invalid, taken or held, or with
    /// [`QuotaReached`](Refusal::QuotaReached); see [`Rules::with_hold_quota`].
    fn hold(namespace: &Namespace, account: &Actor, name: &str, length: Duration, request_id: &RequestId)
        -> Outcome<Hold>, [namespace];

    /// Ends a hold that is kept for this account, whether it was placed by [`hold`](Self::hold) or
    /// by a rule.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](Refusal::NotHeld).
    fn lift_hold(namespace: &Namespace, account: &Actor, name: &str, request_id: &RequestId) -> Outcome<()>,
        [namespace];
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

    fn claim_all(
        &self,
        claims: &[(&Subject, &str)],
        request_id: &RequestId,
    ) -> Result<Op<Vec<Reply>, Outcome<Vec<Change>>>> {
        Field::ListLength.count(claims.len(), MAX_CLAIMS_AT_ONCE)?;
        let bids = self.compatible_bids(claims)?;
        let fingerprint = bids.iter().fold(Fingerprint::of("claim_all"), |sum, bid| {
            sum.and(bid.subject.namespace().as_str()).and_subject(bid.subject).and_name(&bid.wanted)
        });

        let mut args = Vec::new();
        let mut readers = Vec::new();
        for Bid { subject, wanted, part } in bids {
            let rules = self.rules(subject.namespace());
            let request = fingerprint.clone().request_part(request_id, part, rules);
            args.push(composite!(bid(
                subject.namespace(),
                rules_arg(rules, rules.rename_hold)?,
                subject,
                request,
                &wanted
            )));
            readers.push((naming_result(subject), wanted.into_error()));
        }

        Ok(call!(claim_all(Arg::Array(args))).decode(move |replies: Vec<Reply>| {
            let mut outcome = Outcome::Applied(());
            let mut changes = Vec::new();
            for (index, (reply, (read, name_error))) in replies.into_iter().zip(readers).enumerate()
            {
                if reply.outcome != "available" {
                    let one = read(reply.with_name_error(name_error))
                        .map_err(|error| one_of(index, error))?;
                    outcome = one.map(|change| changes.push(change));
                }
            }
            Ok(outcome.map(|()| changes))
        }))
    }

    /// The routine checks each bid against the database; this checks them against each other.
    fn compatible_bids<'a>(&self, claims: &[(&'a Subject, &str)]) -> Result<Vec<Bid<'a>>> {
        let mut bids: Vec<Bid<'_>> = Vec::new();
        for (index, &(subject, name)) in claims.iter().enumerate() {
            let owner = subject.identified_owner()?;
            let wanted = Wanted::parse(self.rules(subject.namespace()), name)
                .map_err(|error| one_of(index, error))?;

            let mut part = 0;
            for earlier in bids.iter().filter(|bid| bid.subject.namespace() == subject.namespace())
            {
                if earlier.subject.owner() == Some(owner) {
                    return Err(InvalidInput::RepeatedOwner.into());
                }
                if let (Some(a), Some(b)) = (earlier.wanted.name(), wanted.name())
                    && (a.name_key() == b.name_key() || a.look_key() == b.look_key())
                {
                    return Err(one_of(index, Refusal::Taken.into()));
                }
                part += i32::from(earlier.subject.actor() == subject.actor());
            }
            bids.push(Bid { subject, wanted, part });
        }
        Ok(bids)
    }

    fn hold(
        &self,
        namespace: &Namespace,
        account: &Actor,
        name: &str,
        length: Duration,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Hold>>> {
        let rules = self.rules(namespace);
        let wanted = Wanted::parse(rules, name)?;
        // Without the length, which a host may work out from a launch date on each attempt.
        let request = Fingerprint::of("hold").and_name(&wanted).request(request_id, rules);
        let name = wanted.name().map(ToString::to_string).unwrap_or_default();

        let call = call!(hold(
            namespace,
            rules_arg(rules, None)?,
            actor_arg(account),
            request,
            &wanted,
            Field::HoldLength.duration(length)?,
            i32::try_from(rules.hold_quota).unwrap_or(i32::MAX),
        ));
        Ok(call.decode(move |reply: Reply| {
            reply
                .with_name_error(wanted.into_error())
                .into_outcome(|reply| Ok(Hold { name, ends_at: reply.moment }))
        }))
    }

    fn lift_hold(
        &self,
        namespace: &Namespace,
        account: &Actor,
        name: &str,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<()>>> {
        self.lift(namespace, account, name, Some(account), request_id)
    }

    /// A hold that is kept for nobody is a block.
    pub(super) fn lift(
        &self,
        namespace: &Namespace,
        actor: &Actor,
        name: &str,
        kept_for: Option<&Actor>,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<()>>> {
        let rules = self.rules(namespace);
        let name = rules.policy.adopt(name)?;
        let kept_for = kept_for.map_or("", Actor::as_str);
        let request =
            Fingerprint::of("lift").and(name.name_key()).and(kept_for).request(request_id, rules);

        let call = call!(lift(
            namespace,
            rules_arg(rules, None)?,
            actor_arg(actor),
            request,
            name.name_key(),
            kept_for
        ));
        Ok(call.decode(|reply: Reply| reply.into_outcome(|_| Ok(()))))
    }
}

struct Bid<'a> {
    subject: &'a Subject,
    wanted: Wanted,
    /// How many earlier bids have the same namespace and actor, and so the same request key.
    part: i32,
}

/// Says which claim a refusal is about, unless it is about the whole request.
fn one_of(index: usize, error: Error) -> Error {
    match error {
        Error::Refused(Refusal::RequestMismatch | Refusal::Erased | Refusal::Paused) => error,
        Error::Refused(refusal) => Refusal::OneOf { index, refusal: Box::new(refusal) }.into(),
        _ => error,
    }
}
