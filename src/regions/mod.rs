//! Names that are unique across several databases.
//!
//! One database is the **authority** for the namespace, and the owners live in **worlds**. Every
//! database has the registry's schema. A timeout alone would be unsafe, because a crash after a
//! world's commit would free a name that is in use. So a name is given in three steps:
//!
//! 1. [`prepare`](crate::PgNameRegistry::prepare), at the authority, turns the name or its reservation into a claim
//!    that never lapses.
//! 2. [`admit`](crate::PgNameRegistry::admit), in the world's own transaction, records the claim beside
//!    the character.
//! 3. [`confirm`](crate::PgNameRegistry::confirm), at the authority after the world's transaction has committed, makes
//!    the claim the current name.
//!
//! After a crash, [`reconcile`](crate::PgNameRegistry::reconcile) asks the world to
//! [`revoke`](crate::PgNameRegistry::revoke) each overdue claim. Admit and revoke compete for one row, so exactly one
//! of them wins. The claim is then confirmed or freed. While a world is down, its claims wait.
//!
//! A change that the authority makes by itself, such as a staff rename or a sale, goes the other way.
//! [`notify_worlds`](crate::PgNameRegistry::notify_worlds) hands its [`Notice`] to the owner's world, and nobody can
//! take the old name until the world has heeded the notice.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
//! # fn main() -> name_registry::Result<()> { doctest(|names, authority, global, account| {
//! # let database = TestDatabase::migrated();
//! # let seoul = &mut database.connect();
//! use name_registry::regions::{World, WorldId};
//!
//! let subject = Subject::creation(global, account, &Owner::new("character", "seoul-52")?);
//! let world = World::new(&WorldId::new("seoul")?);
//! let prepared = names.prepare(authority, &subject, "Mira", &world, &RequestId::new(1)?)?.into_inner();
//! let admission = seoul.transaction(|seoul| {
//!     let outcome = names.admit(seoul, &prepared)?;
//!     if outcome.is_applied() {
//!         // Insert the character, as `prepared.owner` with `prepared.name`.
//!     }
//!     Ok::<_, Error>(outcome.into_inner())
//! })?;
//! let _ = names.confirm(authority, &admission)?;
//! assert!(names.lookup(authority, global, "Mira")?.is_some());
//! # Ok(()) }) }
//! ```

mod notices;
mod reconcile;

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

pub use self::notices::{Notice, Notified, Receipt};
pub use self::reconcile::Reconciled;
use crate::db::{
    Arg, Call, Fingerprint, HoldRule, Op, Reply, Role, Screening, Wanted, call, composite,
    cooldown, record, subject_arg,
};
use crate::registry::{Rulebook, operations};
pub use crate::types::WorldId;
use crate::types::{
    Change, Field, InvalidInput, Namespace, Outcome, Owner, Refusal, RequestId, Result, Rules,
    Subject, Token,
};

/// The world that a claim is prepared for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct World {
    id: WorldId,
    grace: Duration,
}

impl World {
    /// A world that has a minute to admit a claim.
    pub fn new(id: &WorldId) -> Self {
        Self { id: id.clone(), grace: Duration::from_secs(60) }
    }

    /// How long the reconciler waits before it asks about a claim. If the time is too short, slow requests are called
    /// off, but a name never gets two owners.
    pub fn with_grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    pub(crate) fn id(&self) -> &WorldId {
        &self.id
    }

    pub(crate) fn arg(&self) -> Result<Arg> {
        Ok(composite!(world(self.id.as_str(), Field::Grace.duration(self.grace)?)))
    }
}

/// What to [`prepare`](crate::PgNameRegistry::prepare). A name or a reference to a token converts into it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Choice<'a> {
    /// A name as the player typed it, as for a `claim`.
    Name(&'a str),
    /// The name that this token has reserved, as for a `commit`.
    Reserved(&'a Token),
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Choice<'a> {
    fn from(name: &'a T) -> Self {
        Self::Name(name.as_ref())
    }
}

impl<'a> From<&'a Token> for Choice<'a> {
    fn from(token: &'a Token) -> Self {
        Self::Reserved(token)
    }
}

/// A claim that waits for its world's verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Prepared {
    /// The namespace of the claim.
    pub namespace: Namespace,
    /// The owner that is to get the name. When a creation is replayed, this is the id from the first attempt, and you
    /// must use that id.
    pub owner: Owner,
    /// The display name.
    pub name: String,
    /// The world that must admit or revoke it.
    pub world: WorldId,
    /// When the reconciler may ask the world for its verdict.
    pub due_at: DateTime<Utc>,
    /// For a [departure](crate::PgNameRegistry::depart), the namespace that the owner is going to.
    #[cfg_attr(feature = "serde", serde(default))]
    pub destination: Option<Namespace>,
    pub(crate) generation: Uuid,
}

record! { Prepared { namespace, owner, name, world, due_at, destination, generation } }

/// Proof that a world admitted a claim. It is valid only once the world's transaction has committed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "confirm it at the authority"]
pub struct Admission(pub(crate) Prepared);

/// Proof that a world will never admit a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "withdraw the claim at the authority"]
pub struct Revocation(Prepared);

/// A world's final answer about a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[must_use = "settle the claim at the authority"]
pub enum Verdict {
    /// The world has the character.
    Admitted(Admission),
    /// The world will never admit the claim.
    Revoked(Revocation),
}

operations! {
    /// At the authority: turns a name or a reservation's token into a prepared claim. Until the claim is settled, the
    /// owner's other writes are refused as pending.
    ///
    /// If the client sends just one request, pass the name and do not reserve it first. When the request is sent again,
    /// a second `reserve` would be refused, but a second `prepare` is a replay.
    ///
    /// The owner needs its id by now, and ids must be unique across the worlds.
    ///
    /// # Errors
    ///
    /// The refusals of [`claim`](Self::claim) or [`commit`](Self::commit). The replay of a claim that has been
    /// withdrawn is [`Revoked`](Refusal::Revoked). [`InTransaction`](crate::Error::InTransaction).
    fn prepare<'a>(
        &self,
        subject: &Subject,
        choice: impl Into<Choice<'a>>,
        world: &World,
        request_id: &RequestId,
    ) -> Outcome<Prepared> {
        in subject.namespace() =>
            prepare(self.rulebook.of_subject(subject), subject, choice.into(), world, request_id)
    }

    /// Call this in the claim's world, inside the transaction that creates or renames the character. Create or rename
    /// the character only if the outcome is `Applied`.
    ///
    /// # Errors
    ///
    /// [`Revoked`](Refusal::Revoked) when the reconciler came first. A departure is
    /// [`InvalidInput`]: its owner must [`arrive`](Self::arrive).
    fn admit(&self, prepared: &Prepared) -> Outcome<Admission> {
        in &prepared.namespace => admit(self.rules(&prepared.namespace), prepared)
    }

    /// At the authority, after the world has committed: makes the claim the owner's name. For a departure, call it in
    /// the source, which the owner then leaves. No pause, block or cooldown can refuse this call, and repeating it is a
    /// replay.
    ///
    /// # Errors
    ///
    /// [`UnknownPreparedClaim`](crate::Error::UnknownPreparedClaim).
    fn confirm(&self, admission: &Admission) -> Outcome<Change> {
        in &admission.0.namespace => confirm(&self.rulebook, admission)
    }

    /// In the claim's world: makes sure that the claim is never admitted, unless it has been admitted already. Call it
    /// yourself when the world's transaction fails, to free the name sooner. For a departure, that world is the target.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](crate::Error::InTransaction): a revocation must be durable before it is used. For a departure,
    /// [`Paused`](Refusal::Paused) while its target moves, and then [`Moved`](crate::Error::Moved), which says where to
    /// ask instead.
    fn revoke(&self, prepared: &Prepared) -> Verdict {
        in &prepared.namespace => revoke(self.rules(&prepared.namespace), prepared)
    }

    /// At the authority: frees a revoked claim's name. For a departure, call it in the source, and the owner stays.
    /// Repeating it changes nothing.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn withdraw(&self, revocation: &Revocation) -> () {
        in &revocation.0.namespace => withdraw(self.rules(&revocation.0.namespace), &revocation.0.namespace, revocation.0.generation)
    }
}

fn prepare(
    rules: &Rules,
    subject: &Subject,
    choice: Choice<'_>,
    world: &World,
    request_id: &RequestId,
) -> Result<Op<Outcome<Prepared>>> {
    subject.identified_owner()?;
    let call = |fingerprint: Fingerprint| -> Result<Call> {
        let call = call!(prepare(
            namespace = subject.namespace(),
            key_scheme = rules.key_scheme(),
            subject = subject_arg(subject, Role::Player)?,
            request =
                fingerprint.and(world.id.as_str()).request(subject.actor(), request_id, rules),
            cooldown = cooldown(rules, subject),
            world = world.arg()?,
        ));
        Ok(call.within(rules.wait_limit))
    };

    let op = match choice {
        Choice::Reserved(token) => {
            let hash = token.hash();
            let call = call(Fingerprint::of("prepare").and_subject(subject).and(hash.0))?;
            call.and("token_hash", hash.into())
                .screened(Screening::for_words(rules, subject), Reply::into_outcome)
        }
        Choice::Name(name) => {
            let wanted = Wanted::typed(rules, subject, name)?;
            let call =
                call(Fingerprint::of("prepare_name").and_subject(subject).and_name(&wanted))?;
            call.naming(rules, wanted, |reply: Reply<Prepared>| reply.into_outcome().map(Op::ready))
        }
    };
    Ok(op.alone())
}

/// Where a world keeps a verdict.
#[derive(Clone, Copy)]
enum Ballot<'a> {
    /// Under the name of a namespace that the authority has.
    Global(&'a Namespace),
    /// In the namespace that an owner is to arrive in.
    Arrival(&'a Namespace),
}

/// The reply says whether the claim is admitted.
fn give_verdict(rules: &Rules, ballot: Ballot<'_>, generation: Uuid, admit: bool) -> Call {
    let (Ballot::Global(namespace) | Ballot::Arrival(namespace)) = ballot;
    let is_arrival = matches!(ballot, Ballot::Arrival(_));
    call!(give_verdict(
        namespace = namespace,
        generation = generation,
        admit = admit,
        is_arrival = is_arrival
    ))
    .within(rules.wait_limit)
}

fn admit(rules: &Rules, prepared: &Prepared) -> Result<Op<Outcome<Admission>>> {
    if prepared.destination.is_some() {
        return Err(InvalidInput::ArrivalNeeded.into());
    }
    let admission = Admission(prepared.clone());
    let call = give_verdict(rules, Ballot::Global(&prepared.namespace), prepared.generation, true);
    Ok(call.row(|reply: Reply<bool>| match reply.into_outcome()? {
        Outcome::Replayed(false) => Err(Refusal::Revoked.into()),
        outcome => Ok(outcome.map(|_| admission)),
    }))
}

fn confirm(rulebook: &Rulebook, Admission(prepared): &Admission) -> Result<Op<Outcome<Change>>> {
    let rules = rulebook.of_owner(&prepared.namespace, &prepared.owner);
    let destination = prepared.destination.as_ref().map(Namespace::as_str);
    let call = call!(confirm(
        namespace = &prepared.namespace,
        key_scheme = rules.key_scheme(),
        owner = &prepared.owner,
        generation = prepared.generation,
        destination = destination,
        hold = HoldRule::draw(destination.map_or(rules.rename_hold, |_| rules.release_hold))?,
        quota = rules.release_hold_quota,
        cooldown = rules.cooldown,
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}

fn revoke(rules: &Rules, prepared: &Prepared) -> Op<Verdict> {
    let claim = prepared.clone();
    let ballot =
        prepared.destination.as_ref().map_or(Ballot::Global(&prepared.namespace), Ballot::Arrival);
    let op = give_verdict(rules, ballot, prepared.generation, false).row(|reply: Reply<bool>| {
        let is_admitted = reply.into_outcome()?.into_inner();
        Ok(if is_admitted {
            Verdict::Admitted(Admission(claim))
        } else {
            Verdict::Revoked(Revocation(claim))
        })
    });
    op.alone()
}

fn withdraw(rules: &Rules, namespace: &Namespace, generation: Uuid) -> Op<()> {
    call!(withdraw(namespace = namespace, generation = generation)).within(rules.wait_limit).done()
}
