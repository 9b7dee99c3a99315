//! Names that are unique across several databases.
//!
//! One database is the **authority** for the namespace, and the owners live in **worlds**. Every
//! database has the registry's schema. A timeout alone would be unsafe, because a crash after a
//! world's commit would free a name that is in use. So a reservation is committed in three steps:
//!
//! 1. [`prepare`](PgNameRegistry::prepare), at the authority, turns it into a claim that no clock
//!    ends.
//! 2. [`admit`](PgNameRegistry::admit), in the world's own transaction, records the claim beside
//!    the character.
//! 3. [`confirm`](PgNameRegistry::confirm), at the authority once that has committed, makes it the
//!    current name.
//!
//! After a crash, [`reconcile`](PgNameRegistry::reconcile) asks the world to
//! [`revoke`](PgNameRegistry::revoke) each overdue claim. Admit and revoke compete for one row, so
//! exactly one wins: the claim is then confirmed or freed. While a world is down its claims wait.
//!
//! ```
//! # include!("../tests/support/doctest.rs");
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

use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::connection::LoadConnection;
use diesel::pg::Pg;
use diesel::sql_types::{self, Text, Timestamptz};
use uuid::Uuid;

use crate::id::single_id;
use crate::input::check_limit;
use crate::pg::Classes;
use crate::pg::call::call;
use crate::pg::op::{Op, Row};
use crate::pg::reply::Reply;
use crate::pg::write::{Fingerprint, rules_arg};
use crate::{
    Change, Error, Field, MAX_LIST_LENGTH, Namespace, Outcome, Owner, Page, PgNameRegistry,
    Refusal, RequestId, Result, Subject, Token,
};

single_id! {
    /// The host's name for a database that owners live in. It tells the reconciler whom to ask.
    WorldId, World
}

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

/// What one pass of the reconciler did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reconciled<E> {
    /// Claims that became current names.
    pub confirmed: usize,
    /// Claims that were freed.
    pub withdrawn: usize,
    /// Claims whose world gave no verdict, with the error. They stay closed until it does.
    pub waiting: Vec<(Prepared, E)>,
}

operations! {
    /// At the authority: turns a reservation into a prepared claim. Commit this before the world
    /// admits it. Until it is settled, the owner's other writes are refused as pending.
    ///
    /// The owner needs its id by now, and ids must be unique across the worlds.
    ///
    /// # Errors
    ///
    /// The refusals of [`commit`](crate::NameRegistry::commit). The replay of a claim that has been
    /// withdrawn is [`Revoked`](Refusal::Revoked). [`InTransaction`](Error::InTransaction).
    fn prepare(subject: &Subject, token: &Token, world: &World, request_id: &RequestId) -> Outcome<Prepared>,
        [subject.namespace()];

    /// In the claim's world, inside the transaction that creates or renames the character. Do that
    /// only for `Applied`.
    ///
    /// # Errors
    ///
    /// [`Revoked`](Refusal::Revoked) when the reconciler came first.
    fn admit(prepared: &Prepared) -> Outcome<Admission>, [&prepared.namespace];

    /// At the authority, after the world has committed: makes the claim the owner's name. Nothing
    /// refuses it, and repeating it is a replay.
    ///
    /// # Errors
    ///
    /// [`UnknownPreparedClaim`](Error::UnknownPreparedClaim).
    fn confirm(admission: &Admission) -> Outcome<Change>, [&admission.0.namespace];

    /// In the claim's world: makes sure that the claim is never admitted, unless it has been. Call
    /// it yourself when the world's transaction fails, to free the name sooner.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](Error::InTransaction): a revocation must be durable before it is used.
    fn revoke(prepared: &Prepared) -> Verdict, [&prepared.namespace];

    /// At the authority: frees a revoked claim's name. Repeating it changes nothing.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn withdraw(revocation: &Revocation) -> (), [&revocation.0.namespace];

    /// At the authority: the prepared claims that are past their grace.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn overdue(namespace: &Namespace, page: Page<&Prepared>) -> Vec<Prepared>, [namespace];
}

type OverdueRow = (Uuid, String, String, String, DateTime<Utc>);

impl Row for OverdueRow {
    type Sql = (sql_types::Uuid, Text, Text, Text, Timestamptz);
}

#[allow(clippy::unnecessary_wraps, clippy::unused_self, reason = "every operation has this shape")]
impl Classes {
    fn prepare(
        &self,
        subject: &Subject,
        token: &Token,
        world: &World,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Prepared>>> {
        subject.identified_owner()?;
        let (namespace, world_id) = (subject.namespace().clone(), world.id.clone());
        let rules = self.rules(&namespace);
        let hash = token.hash();
        let request = Fingerprint::of("prepare")
            .and_subject(subject)
            .and(hash.0)
            .and(world.id.as_str())
            .request(request_id, rules);
        let grace = Field::Grace.duration(world.grace)?;

        let call = call!(prepare(
            &namespace,
            rules_arg(rules, None)?,
            subject,
            request,
            hash,
            world.id.as_str(),
            grace
        ));
        let op = call.decode(|reply: Reply| {
            reply.into_outcome(|reply| {
                Ok(Prepared {
                    namespace,
                    owner: reply.text(0)?.parse()?,
                    name: reply.text(1)?.to_owned(),
                    world: world_id,
                    due_at: reply.required(reply.moment)?,
                    generation: reply.required(reply.id)?,
                })
            })
        });
        Ok(op.alone())
    }

    fn admit(&self, prepared: &Prepared) -> Result<Op<Reply, Outcome<Admission>>> {
        let call = call!(give_verdict(&prepared.namespace, prepared.generation, true));
        let admission = Admission(prepared.clone());
        Ok(call.decode(|reply: Reply| match reply.outcome.as_str() {
            "outvoted" => Err(Refusal::Revoked.into()),
            _ => reply.into_outcome(|_| Ok(admission)),
        }))
    }

    fn confirm(&self, Admission(prepared): &Admission) -> Result<Op<Reply, Outcome<Change>>> {
        let rules = self.rules(&prepared.namespace);
        let rules = rules_arg(rules, rules.rename_hold)?;
        Ok(call!(confirm(&prepared.namespace, rules, &prepared.owner, prepared.generation))
            .decode(Reply::into_change))
    }

    fn revoke(&self, prepared: &Prepared) -> Result<Op<Reply, Verdict>> {
        let call = call!(give_verdict(&prepared.namespace, prepared.generation, false));
        let prepared = prepared.clone();
        let op = call.decode(|reply: Reply| match reply.outcome.as_str() {
            "outvoted" => Ok(Verdict::Admitted(Admission(prepared))),
            _ => reply.accepted().map(|_| Verdict::Revoked(Revocation(prepared))),
        });
        Ok(op.alone())
    }

    fn withdraw(&self, Revocation(prepared): &Revocation) -> Result<Op<Reply, ()>> {
        Ok(call!(withdraw(&prepared.namespace, prepared.generation)).decode(Reply::into_unit))
    }

    fn overdue(
        &self,
        namespace: &Namespace,
        page: Page<&Prepared>,
    ) -> Result<Op<OverdueRow, Vec<Prepared>>> {
        let after = page.after.map_or(Uuid::nil(), |last| last.generation);
        let call = call!(overdue(namespace, after, check_limit(page.limit)?));
        let namespace = namespace.clone();
        Ok(call.decode_table(move |rows: Vec<OverdueRow>| {
            let claims = rows.into_iter().map(|(generation, owner, name, world, due_at)| {
                let (owner, world) = (owner.parse()?, world.parse()?);
                Ok(Prepared {
                    namespace: namespace.clone(),
                    owner,
                    name,
                    world,
                    due_at,
                    generation,
                })
            });
            claims.collect()
        }))
    }
}

/// The loop of `reconcile`, with or without `await`.
macro_rules! reconcile_overdue {
    ($names:ident, $conn:ident, $namespace:ident, $ask_world:ident $(, $wait:tt)?) => {{
        let mut report = Reconciled { confirmed: 0, withdrawn: 0, waiting: Vec::new() };
        let mut last = None;
        loop {
            let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
            let mut claims = $names.overdue($conn, $namespace, page)$(.$wait)??;
            for prepared in &claims {
                match $ask_world(prepared.clone())$(.$wait)? {
                    Ok(Verdict::Admitted(admission)) => match $names.confirm($conn, &admission)$(.$wait)? {
                        Ok(outcome) => report.confirmed += usize::from(outcome.is_applied()),
                        // Confirmed by its own request meanwhile, and erased since.
                        Err(Error::Refused(Refusal::Erased)) => {}
                        Err(error) => return Err(error),
                    },
                    Ok(Verdict::Revoked(revocation)) => {
                        $names.withdraw($conn, &revocation)$(.$wait)??;
                        report.withdrawn += 1;
                    }
                    Err(error) => report.waiting.push((prepared.clone(), error)),
                }
            }
            if claims.len() < MAX_LIST_LENGTH {
                return Ok(report);
            }
            last = claims.pop();
        }
    }};
}

impl PgNameRegistry {
    /// At the authority: settles every overdue claim of a namespace. Run it every minute or so, on
    /// any number of servers.
    ///
    /// `ask_world` must call [`revoke`](Self::revoke) on the database that [`Prepared::world`]
    /// names, and on no other. A world that fails holds up only its own claims.
    ///
    /// # Errors
    ///
    /// Those of the authority's database. The claims before the error stay settled.
    pub fn reconcile<C, E>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut ask_world: impl FnMut(Prepared) -> Result<Verdict, E>,
    ) -> Result<Reconciled<E>>
    where
        C: LoadConnection<Backend = Pg>,
    {
        reconcile_overdue!(self, conn, namespace, ask_world)
    }
}

#[cfg(feature = "async")]
impl crate::AsyncPgNameRegistry {
    /// [`reconcile`](PgNameRegistry::reconcile) on a `diesel-async` connection.
    ///
    /// # Errors
    ///
    /// The same.
    pub async fn reconcile<C, E, Asking>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut ask_world: impl FnMut(Prepared) -> Asking,
    ) -> Result<Reconciled<E>>
    where
        C: diesel_async::AsyncConnection<Backend = Pg>,
        Asking: Future<Output = Result<Verdict, E>>,
    {
        reconcile_overdue!(self, conn, namespace, ask_world, await)
    }
}
