//! The arguments that the writing routines share.

use std::time::Duration;

use super::{Arg, composite};
use crate::types::{Actor, HoldLength, Owner, Party, Result, Rules, Subject};

/// The role in which the judge sees a subject. Only a forced rename is judged as staff, because only a forced rename
/// may give a barred name back.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Player,
    Staff,
}

impl Role {
    /// For a subject that leaves a name, and so is not judged.
    pub(crate) fn of(subject: &Subject) -> Self {
        if subject.is_staff() { Self::Staff } else { Self::Player }
    }

    fn arg(self) -> Arg {
        Arg::Label(Some(match self {
            Self::Player => "player",
            Self::Staff => "staff",
        }))
    }
}

pub(crate) fn subject_arg(subject: &Subject, role: Role) -> Result<Arg> {
    subject_as(subject, role, subject.actor(), subject.owner())
}

/// The subject, with a different actor or owner for the judge to see.
pub(crate) fn subject_as(
    subject: &Subject,
    role: Role,
    actor: &Actor,
    owner: Option<&Owner>,
) -> Result<Arg> {
    Ok(composite!(subject(
        role.arg(),
        actor,
        owner.map(Owner::as_str),
        subject.creation_kind(),
        subject.checked_version()?.map(i64::from),
        subject.account().map(Actor::as_str),
        subject.checked_reason()?,
        Arg::Label(None),
    )))
}

/// The cooldown that applies when this subject chooses a name.
pub(crate) fn cooldown(rules: &Rules, subject: &Subject) -> Option<Duration> {
    rules.cooldown.filter(|_| !subject.skips_cooldown() && !subject.is_staff())
}

/// Whether a transfer changes the owner's policy. A right to a name excuses objections only under the policy that the
/// owner had the name under.
#[derive(Clone, Copy)]
pub(crate) enum Journey {
    WithinPolicy,
    ToOtherPolicy,
}

impl Journey {
    pub(crate) fn between(source: &Rules, target: &Rules) -> Self {
        if source.policy.is_like(&target.policy) { Self::WithinPolicy } else { Self::ToOtherPolicy }
    }
}

/// The argument says where the owner lost its name, in case it cannot keep the name.
impl From<Journey> for Arg {
    fn from(journey: Journey) -> Self {
        Self::Label(Some(match journey {
            Journey::WithinPolicy => "other_world",
            Journey::ToOtherPolicy => "other_policy",
        }))
    }
}

/// The hold that one write may place on the old name. A random length has already been drawn.
pub(crate) struct HoldRule {
    length: Option<Duration>,
    is_secret: bool,
}

impl HoldRule {
    pub(crate) fn draw(hold: Option<HoldLength>) -> Result<Self> {
        let length = hold.map(HoldLength::draw).transpose()?;
        Ok(Self { length, is_secret: hold.is_some_and(HoldLength::is_secret) })
    }
}

impl From<HoldRule> for Arg {
    fn from(hold: HoldRule) -> Self {
        composite!(hold_rule(hold.length, hold.is_secret))
    }
}

impl From<Option<Party<'_>>> for Arg {
    fn from(party: Option<Party<'_>>) -> Self {
        let (account, owner) = match party {
            Some(Party::Account(account)) => (Some(account.as_str()), None),
            Some(Party::Owner(owner)) => (None, Some(owner.as_str())),
            None => (None, None),
        };
        composite!(party(account, owner))
    }
}
