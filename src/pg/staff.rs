//! Tools for game masters and operators. Their answers name holders: keep them from players.
//!
//! The calls are [`force_rename`](crate::PgNameRegistry::force_rename),
//! [`block`](crate::PgNameRegistry::block), [`unblock`](crate::PgNameRegistry::unblock),
//! [`explain`](crate::PgNameRegistry::explain) and [`audit`](crate::PgNameRegistry::audit).

use std::time::Duration;

use diesel::sql_types::{Array, BigInt, Nullable, Record, Text};

use super::Classes;
use super::call::call;
use super::op::{Op, Row};
use super::reply::{Reply, ReplySql};
use super::rows::{ClaimRow, ClaimSql};
use super::write::{Fingerprint, Wanted, actor_arg, rules_arg};
use crate::outbox::ConsumerId;
use crate::{
    Actor, Change, Claim, Error, Field, Hold, Namespace, Outcome, Owner, Refusal, RequestId,
    Result, Subject,
};

/// A rename by staff. The old name is free at once unless it is blocked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct ForcedRename<'a> {
    name: Option<&'a str>,
    reason: &'a str,
    blocks_old_name: bool,
}

impl<'a> ForcedRename<'a> {
    /// To this name, which the policy does not check. The reason is at most 1,024 bytes.
    pub fn to(name: &'a str, reason: &'a str) -> Self {
        Self { name: Some(name), reason, blocks_old_name: false }
    }

    /// To a placeholder. The owner is flagged as needing a name, and may pick one at once.
    pub fn to_placeholder(reason: &'a str) -> Self {
        Self { name: None, reason, blocks_old_name: false }
    }

    /// Also closes the old name to everyone, its owner included, until it is unblocked.
    pub fn blocking_old_name(mut self) -> Self {
        self.blocks_old_name = true;
        self
    }
}

/// A name to close to everyone, for good unless it is given a length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Block<'a> {
    name: &'a str,
    reason: &'a str,
    length: Option<Duration>,
}

impl<'a> Block<'a> {
    /// The reason is at most 1,024 bytes.
    pub fn new(name: &'a str, reason: &'a str) -> Self {
        Self { name, reason, length: None }
    }

    /// Ends the block after this long.
    pub fn lasting(mut self, length: Duration) -> Self {
        self.length = Some(length);
        self
    }
}

/// Every reason why a name is unavailable. Both lists are empty when it is available.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Explanation {
    /// What has nothing to do with a holder: the policy, or a pause.
    pub refusals: Vec<Refusal>,
    /// The live claims on either key.
    pub obstacles: Vec<Obstacle>,
}

/// A claim that stands in a name's way.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Obstacle {
    /// Who has it and until when. A secret end is shown too.
    pub claim: Claim,
    /// How it matches.
    pub key: MatchedKey,
}

/// The key on which two names match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum MatchedKey {
    /// They are the same name, but do not look alike: `JOIN` and `join`.
    Name,
    /// They are different names that look alike: `BOB` and `B0B`.
    Look,
    /// They match on both.
    Both,
}

/// The state of a namespace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Audit {
    /// How many owners bear a name.
    pub names: u64,
    /// How many prepared claims wait for the reconciler.
    pub overdue: u64,
    /// How far behind each consumer is.
    pub consumers: Vec<ConsumerLag>,
    /// Broken invariants, up to a hundred of each sort. Empty unless the tables were damaged.
    pub violations: Vec<Violation>,
}

/// How far behind a consumer of the outbox is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ConsumerLag {
    /// Which.
    pub consumer: ConsumerId,
    /// The committed changes that it has not acknowledged.
    pub unread: u64,
}

/// Something that the registry never does by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Violation {
    /// This owner's name has another owner too.
    SharedName(Owner),
    /// This owner's name has a look-alike that came from no import. Not checked once retention has
    /// dropped history.
    SharedLook(Owner),
    /// The name that is prepared for this owner belongs to another.
    PreparedNameTaken(Owner),
    /// This owner's name is not what its latest change says.
    HistoryDiffers(Owner),
    /// Numbered changes are missing from the outbox.
    OutboxHole,
}

operations! {
    /// Renames an owner as staff, the subject's actor. It passes over the policy and the cooldown,
    /// never uniqueness, and voids the owner's reservation.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::staff::ForcedRename;
    ///
    /// let subject = Subject::existing(world, &Actor::new("gm-3")?, &Owner::new("character", 1001)?);
    /// let order = ForcedRename::to_placeholder("report 4471").blocking_old_name();
    /// assert!(names.force_rename(conn, &subject, order, &RequestId::new(1)?)?.into_inner().needs_name);
    /// assert!(!names.check(conn, world, "Arin")?.is_available());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// Refused when the name is taken, blocked or held after another owner, or when the owner is
    /// unknown, released, stale or pending.
    fn force_rename(subject: &Subject, rename: ForcedRename<'_>, request_id: &RequestId) -> Outcome<Change>,
        [subject.namespace()];

    /// Closes a name and its look-alikes to everyone, also to whoever has reserved it or has it
    /// held. Blocking it again replaces the block.
    ///
    /// # Errors
    ///
    /// [`Taken`](Refusal::Taken) when an owner bears it: use
    /// [`force_rename`](Self::force_rename). [`Pending`](Refusal::Pending) when it is prepared.
    fn block(namespace: &Namespace, staff: &Actor, block: Block<'_>, request_id: &RequestId) -> Outcome<Hold>,
        [namespace];

    /// Lifts a block.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](Refusal::NotHeld).
    fn unblock(namespace: &Namespace, staff: &Actor, name: &str, request_id: &RequestId) -> Outcome<()>, [namespace];

    /// Why a name is unavailable, who has it, until when and on which key.
    ///
    /// # Errors
    ///
    /// [`Error::Merged`] when the namespace was merged into another.
    fn explain(namespace: &Namespace, name: &str) -> Explanation, [namespace];

    /// Checks a namespace's invariants and reports its consumers' lag. It reads the whole
    /// namespace and locks nothing.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn audit(namespace: &Namespace) -> Audit, [namespace];
}

type ExplainRow = (Option<Reply>, Vec<ClaimRow>);

impl Row for ExplainRow {
    type Sql = Record<(Nullable<ReplySql>, Array<Record<ClaimSql>>)>;
}

type AuditRow = (String, String, i64);

impl Row for AuditRow {
    type Sql = (Text, Text, BigInt);
}

impl Classes {
    fn force_rename(
        &self,
        subject: &Subject,
        rename: ForcedRename<'_>,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Change>>> {
        let rules = self.rules(subject.namespace());
        let reason = Field::Reason.text(rename.reason)?;
        let wanted = match rename.name {
            Some(name) => Wanted::Exact(rules.policy.adopt(name)?),
            None => Wanted::Placeholder(rules.placeholder_stem()?),
        };
        let request = Fingerprint::of("force_rename")
            .and(subject.existing_owner()?.as_str())
            .and_name(&wanted)
            .and(reason)
            .and([u8::from(rename.blocks_old_name)])
            .request(request_id, rules);

        let call = call!(force_rename(
            subject.namespace(),
            rules_arg(rules, None)?,
            subject,
            request,
            &wanted,
            reason,
            rename.blocks_old_name,
        ));
        Ok(call.decode(Reply::into_change))
    }

    fn block(
        &self,
        namespace: &Namespace,
        staff: &Actor,
        block: Block<'_>,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<Hold>>> {
        let rules = self.rules(namespace);
        let name = rules.policy.adopt(block.name)?;
        let reason = Field::Reason.text(block.reason)?;
        let length = block.length.map(|length| Field::HoldLength.duration(length)).transpose()?;
        let request =
            Fingerprint::of("block").and(name.display()).and(reason).request(request_id, rules);

        let call = call!(block(
            namespace,
            rules_arg(rules, None)?,
            actor_arg(staff),
            request,
            &name,
            length,
            reason
        ));
        Ok(call.decode(move |reply: Reply| {
            reply.into_outcome(|reply| {
                Ok(Hold { name: name.display().to_owned(), ends_at: reply.moment })
            })
        }))
    }

    fn unblock(
        &self,
        namespace: &Namespace,
        staff: &Actor,
        name: &str,
        request_id: &RequestId,
    ) -> Result<Op<Reply, Outcome<()>>> {
        self.lift(namespace, staff, name, None, request_id)
    }

    #[allow(clippy::unnecessary_wraps, reason = "every operation has this shape")]
    fn explain(&self, namespace: &Namespace, name: &str) -> Result<Op<ExplainRow, Explanation>> {
        let rules = self.rules(namespace);
        let mut refusals = Vec::from_iter(rules.policy.parse(name).err().map(Refusal::from));
        let Ok(name) = rules.policy.adopt(name) else {
            return Ok(Op::Ready(Explanation { refusals, obstacles: Vec::new() }));
        };

        Ok(call!(explain(namespace, rules.key_scheme(), &name)).decode(
            move |(closure, claims): ExplainRow| {
                match closure.map(Reply::into_error) {
                    Some(Error::Refused(refusal)) => refusals.push(refusal),
                    Some(error) => return Err(error),
                    None => {}
                }
                let obstacles = claims.into_iter().map(|row| {
                    let key =
                        match (row.name_key == name.name_key(), row.look_key == name.look_key()) {
                            (true, true) => MatchedKey::Both,
                            (true, false) => MatchedKey::Name,
                            (false, _) => MatchedKey::Look,
                        };
                    Obstacle { claim: row.claim, key }
                });
                Ok(Explanation { refusals, obstacles: obstacles.collect() })
            },
        ))
    }

    #[allow(
        clippy::unnecessary_wraps,
        clippy::unused_self,
        reason = "every operation has this shape"
    )]
    fn audit(&self, namespace: &Namespace) -> Result<Op<AuditRow, Audit>> {
        Ok(call!(audit(namespace)).decode_table(|rows: Vec<AuditRow>| {
            let mut audit = Audit::default();
            for (finding, subject, amount) in rows {
                let amount = amount.unsigned_abs();
                match finding.as_str() {
                    "names" => audit.names = amount,
                    "overdue" => audit.overdue = amount,
                    "lag" => audit
                        .consumers
                        .push(ConsumerLag { consumer: subject.parse()?, unread: amount }),
                    "shared_name" => audit.violations.push(Violation::SharedName(subject.parse()?)),
                    "shared_look" => audit.violations.push(Violation::SharedLook(subject.parse()?)),
                    "prepared_name_taken" => {
                        audit.violations.push(Violation::PreparedNameTaken(subject.parse()?));
                    }
                    "history_differs" => {
                        audit.violations.push(Violation::HistoryDiffers(subject.parse()?));
                    }
                    "outbox_hole" => audit.violations.push(Violation::OutboxHole),
                    _ => return Err(Error::UnexpectedReply(finding)),
                }
            }
            Ok(audit)
        }))
    }
}
