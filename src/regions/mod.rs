//! Names that are unique across several databases.
//!
//! One database is the **authority** for the namespace, and the owners live in **worlds**. Every
//! database has the registry's schema. A timeout alone would be unsafe, because a crash after a
//! world's commit would free a name that is in use. So a reservation is committed in three steps:
//!
//! 1. [`prepare`](crate::PgNameRegistry::prepare), at the authority, turns it into a claim that no clock
//!    ends.
//! 2. [`admit`](crate::PgNameRegistry::admit), in the world's own transaction, records the claim beside
//!    the character.
//! 3. [`confirm`](crate::PgNameRegistry::confirm), at the authority once that has committed, makes it the
//!    current name.
//!
//! After a crash, [`reconcile`](crate::PgNameRegistry::reconcile) asks the world to
//! [`revoke`](crate::PgNameRegistry::revoke) each overdue claim. Admit and revoke compete for one row, so
//! exactly one wins: the claim is then confirmed or freed. While a world is down its claims wait.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
//! # fn main() -> name_registry::Result<()> { doctest(|names, authority, global, account| {
//! # let database = TestDatabase::migrated();
//! # let seoul = &mut database.connect();
//! use name_registry::regions::{World, WorldId};
//!
//! let subject = Subject::creation(global, account, &Owner::new("character", "seoul-52")?);
//! let token = names.reserve(authority, &subject, "Mira")?.token;
//!
//! let world = World::new(&WorldId::new("seoul")?);
//! let prepared = names.prepare(authority, &subject, &token, &world, &RequestId::new(1)?)?.into_inner();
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

mod reconcile;

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

pub use self::reconcile::Reconciled;
use crate::db::{
    Call, Fingerprint, HoldRule, Op, Reply, Role, Screening, call, cooldown, record, subject_arg,
};
use crate::registry::{Rulebook, operations};
pub use crate::types::WorldId;
use crate::types::{
    Change, Field, Namespace, Outcome, Owner, Refusal, RequestId, Result, Rules, Subject, Token,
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

    /// How long the reconciler leaves a claim alone. Too short a time calls off slow requests; it
    /// never gives a name two owners.
    pub fn with_grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }
}

/// A claim that waits for its world's verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Prepared {
    /// Where.
    pub namespace: Namespace,
    /// For whom. When a creation is replayed, this is the first attempt's id: use it.
    pub owner: Owner,
    /// The display name.
    pub name: String,
    /// The world that must admit or revoke it.
    pub world: WorldId,
    /// When the reconciler may ask.
    pub due_at: DateTime<Utc>,
    generation: Uuid,
}

record! { Prepared { namespace, owner, name, world, due_at, generation } }

/// Proof that a world admitted a claim. It holds once the world's transaction has committed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "confirm it at the authority"]
pub struct Admission(Prepared);

/// Proof that a world will never admit a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "withdraw the claim at the authority"]
pub struct Revocation(Prepared);

/// A world's final word on a claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[must_use = "settle the claim at the authority"]
pub enum Verdict {
    /// The world has the character.
    Admitted(Admission),
    /// It never will.
    Revoked(Revocation),
}

operations! {
    /// At the authority: turns a reservation into a prepared claim. Commit this before the world
    /// admits it. Until it is settled, the owner's other writes are refused as pending.
    ///
    /// The owner needs its id by now, and ids must be unique across the worlds.
    ///
    /// # Errors
    ///
    /// The refusals of [`commit`](Self::commit). The replay of a claim that has been
    /// withdrawn is [`Revoked`](Refusal::Revoked). [`InTransaction`](crate::Error::InTransaction).
    fn prepare(
        &self,
        subject: &Subject,
        token: &Token,
        world: &World,
        request_id: &RequestId,
    ) -> Outcome<Prepared> {
        in subject.namespace() =>
            prepare(self.rulebook.of_subject(subject), subject, token, world, request_id)
    }

    /// In the claim's world, inside the transaction that creates or renames the character. Do that
    /// only for `Applied`.
    ///
    /// # Errors
    ///
    /// [`Revoked`](Refusal::Revoked) when the reconciler came first.
    fn admit(&self, prepared: &Prepared) -> Outcome<Admission> {
        in &prepared.namespace => admit(self.rules(&prepared.namespace), prepared)
    }

    /// At the authority, after the world has committed: makes the claim the owner's name. Nothing
    /// refuses it, and repeating it is a replay.
    ///
    /// # Errors
    ///
    /// [`UnknownPreparedClaim`](crate::Error::UnknownPreparedClaim).
    fn confirm(&self, admission: &Admission) -> Outcome<Change> {
        in &admission.0.namespace => confirm(&self.rulebook, admission)
    }

    /// In the claim's world: makes sure that the claim is never admitted, unless it has been. Call
    /// it yourself when the world's transaction fails, to free the name sooner.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](crate::Error::InTransaction): a revocation must be durable before it is used.
    fn revoke(&self, prepared: &Prepared) -> Verdict {
        in &prepared.namespace => revoke(self.rules(&prepared.namespace), prepared)
    }

    /// At the authority: frees a revoked claim's name. Repeating it changes nothing.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn withdraw(&self, revocation: &Revocation) -> () {
        in &revocation.0.namespace => withdraw(self.rules(&revocation.0.namespace), revocation)
    }
}

fn prepare(
    rules: &Rules,
    subject: &Subject,
    token: &Token,
    world: &World,
    request_id: &RequestId,
) -> Result<Op<Outcome<Prepared>>> {
    subject.identified_owner()?;
    let hash = token.hash();
    let request = Fingerprint::of("prepare")
        .and_subject(subject)
        .and(hash.0)
        .and(world.id.as_str())
        .request(subject.actor(), request_id, rules);

    let call = call!(prepare(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = request,
        token_hash = hash,
        cooldown = cooldown(rules, subject),
        world = world.id.as_str(),
        grace = Field::Grace.duration(world.grace)?,
    ));
    let screening = Screening::for_words(rules, subject);
    Ok(call.within(rules.wait_limit).screened(screening, Reply::into_outcome).alone())
}

/// Its reply says whether the claim is admitted.
fn give_verdict(rules: &Rules, prepared: &Prepared, admit: bool) -> Call {
    call!(give_verdict(
        namespace = &prepared.namespace,
        generation = prepared.generation,
        admit = admit
    ))
    .within(rules.wait_limit)
}

fn admit(rules: &Rules, prepared: &Prepared) -> Op<Outcome<Admission>> {
    let admission = Admission(prepared.clone());
    give_verdict(rules, prepared, true).row(|reply: Reply<bool>| match reply.into_outcome()? {
        Outcome::Replayed(false) => Err(Refusal::Revoked.into()),
        outcome => Ok(outcome.map(|_| admission)),
    })
}

fn confirm(rulebook: &Rulebook, Admission(prepared): &Admission) -> Result<Op<Outcome<Change>>> {
    let rules = rulebook.of_owner(&prepared.namespace, &prepared.owner);
    let call = call!(confirm(
        namespace = &prepared.namespace,
        key_scheme = rules.key_scheme(),
        owner = &prepared.owner,
        generation = prepared.generation,
        hold = HoldRule::draw(rules.rename_hold)?,
        cooldown = rules.cooldown,
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}

fn revoke(rules: &Rules, prepared: &Prepared) -> Op<Verdict> {
    let claim = prepared.clone();
    let op = give_verdict(rules, prepared, false).row(|reply: Reply<bool>| {
        let is_admitted = reply.into_outcome()?.into_inner();
        Ok(if is_admitted {
            Verdict::Admitted(Admission(claim))
        } else {
            Verdict::Revoked(Revocation(claim))
        })
    });
    op.alone()
}

fn withdraw(rules: &Rules, Revocation(prepared): &Revocation) -> Op<()> {
    call!(withdraw(namespace = &prepared.namespace, generation = prepared.generation))
        .within(rules.wait_limit)
        .done()
}
