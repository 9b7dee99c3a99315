//! What a class of names allows.

mod variants;

use std::time::Duration;

use self::variants::Variants;
use super::{Field, InvalidInput, MAX_LIST_LENGTH, Result, random};
use crate::name::PLACEHOLDER_MARK;
use crate::name::{Name, NamePolicy};

pub(crate) const DEFAULT_WAIT_LIMIT: Duration = Duration::from_secs(5);

/// The rules of a class. Give every server the same ones.
///
/// By default an old name is free at once, there is no cooldown and history is kept permanently.
///
/// ```
/// # use std::time::Duration;
/// # use name_registry::{HoldLength, NamePolicy, PgNameRegistry, Rules};
/// const DAY: Duration = Duration::from_secs(24 * 60 * 60);
///
/// let characters = Rules::default()
///     .with_policy(NamePolicy::korean())
///     .with_cooldown(30 * DAY)
///     .with_rename_hold(HoldLength::Exactly(14 * DAY))
///     .with_release_hold(HoldLength::Between(30 * DAY, 37 * DAY));
/// let names = PgNameRegistry::default().with_class("character", characters)?;
/// # Ok::<(), name_registry::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Rules {
    pub(crate) policy: NamePolicy,
    pub(crate) reservation_lifetime: Duration,
    pub(crate) request_lifetime: Duration,
    pub(crate) rename_hold: Option<HoldLength>,
    pub(crate) release_hold: Option<HoldLength>,
    pub(crate) cooldown: Option<Duration>,
    pub(crate) hold_quota: usize,
    pub(crate) release_hold_quota: usize,
    pub(crate) retention: Option<Duration>,
    pub(crate) wait_limit: Duration,
    pub(crate) placeholder_prefix: String,
    pub(crate) variants: Variants,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            policy: NamePolicy::default(),
            reservation_lifetime: Duration::from_secs(5 * 60),
            request_lifetime: Duration::from_secs(7 * 24 * 60 * 60),
            rename_hold: None,
            release_hold: None,
            cooldown: None,
            hold_quota: 1,
            release_hold_quota: 10,
            retention: None,
            wait_limit: DEFAULT_WAIT_LIMIT,
            placeholder_prefix: "Player".to_owned(),
            variants: Variants::default(),
        }
    }
}

impl Rules {
    /// Which names are valid, and which count as the same.
    pub fn with_policy(mut self, policy: NamePolicy) -> Self {
        self.policy = policy;
        self
    }

    /// How long a reservation lasts. Five minutes by default.
    pub fn with_reservation_lifetime(mut self, lifetime: Duration) -> Self {
        self.reservation_lifetime = lifetime;
        self
    }

    /// The minimum time for which a repeated request is replayed. Seven days by default.
    pub fn with_request_lifetime(mut self, lifetime: Duration) -> Self {
        self.request_lifetime = lifetime;
        self
    }

    /// After a player's rename, keeps the former name for that owner, and for the subject's
    /// [account](crate::Subject::with_account) if the subject names one. Only the owner's latest former name is held.
    pub fn with_rename_hold(mut self, length: HoldLength) -> Self {
        self.rename_hold = Some(length);
        self
    }

    /// After a release or a transfer, keeps the name for the owner's return, and for the subject's
    /// [account](crate::Subject::with_account) if the subject names one.
    pub fn with_release_hold(mut self, length: HoldLength) -> Self {
        self.release_hold = Some(length);
        self
    }

    /// How many names stay held in a namespace for the owners that one player has deleted or moved
    /// away. The oldest holds end first. Ten by default.
    ///
    /// The quota belongs to the subject's [account](crate::Subject::with_account), or to its actor if the subject names
    /// no account. A deletion counts if the actor created or renamed that owner, or if the actor is that account. So
    /// deletions by staff or by a job do not end any hold.
    pub fn with_release_hold_quota(mut self, quota: usize) -> Self {
        self.release_hold_quota = quota;
        self
    }

    /// The minimum time between a player's renames of one owner. A creation does not start the cooldown, and the
    /// cooldown never keeps an owner from replacing a placeholder. A new name that a player chooses in a transfer or a
    /// restore counts as a rename.
    pub fn with_cooldown(mut self, cooldown: Duration) -> Self {
        self.cooldown = Some(cooldown);
        self
    }

    /// How many names [`hold`](crate::PgNameRegistry::hold) keeps for one account in one
    /// namespace. One by default.
    pub fn with_hold_quota(mut self, quota: usize) -> Self {
        self.hold_quota = quota;
        self
    }

    /// Lets the sweeper drop changes older than this, once every consumer has read them and their
    /// requests can no longer be replayed.
    pub fn with_retention(mut self, age: Duration) -> Self {
        self.retention = Some(age);
        self
    }

    /// How long one call may wait for other transactions, in all, before it ends in
    /// [`LockTimeout`](crate::Error::LockTimeout). Five seconds by default. If the connection's own
    /// `lock_timeout` is shorter, that is the limit.
    pub fn with_wait_limit(mut self, limit: Duration) -> Self {
        self.wait_limit = limit;
        self
    }

    /// What placeholders start with. The default gives `Player#k7x2q9fdb`: the prefix, `#` and
    /// nine random characters.
    ///
    /// A placeholder is never longer than the policy's longest name. If it does not fit, up to four of the random
    /// characters are dropped first, and then the end of the prefix. So with a maximum length of 12, it is
    /// `Player#k7x2q`.
    pub fn with_placeholder_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.placeholder_prefix = prefix.into();
        self
    }

    /// The policy, for checking names without a database or for swapping its word lists.
    pub fn policy(&self) -> &NamePolicy {
        &self.policy
    }

    pub(crate) fn key_scheme(&self) -> &'static str {
        self.policy.key_scheme().as_str()
    }

    /// Keeps as much of the prefix as leaves room for five random characters. Then it uses as many random characters as
    /// fit, up to nine.
    pub(crate) fn placeholder_stem(&self) -> Result<Stem> {
        let prefix = &self.placeholder_prefix;
        let ends = prefix.char_indices().map(|(end, _)| end).chain([prefix.len()]);
        let stems = ends.rev().map(|end| format!("{}{PLACEHOLDER_MARK}", &prefix[..end]));
        let (stem, room) = stems
            .filter_map(|stem| Some((self.policy.room_after(&stem)?, stem)))
            .find(|(room, stem)| *room >= 5 || (*room > 0 && stem.len() == 1))
            .map(|(room, stem)| (stem, room))
            .ok_or(InvalidInput::NoRoomForPlaceholder)?;
        Ok(Stem { name: self.policy.adopt(&stem)?, random_characters: room.min(9) })
    }

    pub(crate) fn checked(self) -> Result<Self> {
        Field::ReservationLifetime.duration(self.reservation_lifetime)?;
        Field::RequestLifetime.duration(self.request_lifetime)?;
        Field::WaitLimit.duration(self.wait_limit)?;
        self.cooldown.map(|cooldown| Field::Cooldown.duration(cooldown)).transpose()?;
        self.retention.map(|age| Field::Retention.duration(age)).transpose()?;
        self.rename_hold.into_iter().chain(self.release_hold).try_for_each(HoldLength::check)?;
        Field::HoldQuota.count(self.hold_quota, MAX_LIST_LENGTH)?;
        Field::ReleaseHoldQuota.count(self.release_hold_quota, MAX_LIST_LENGTH)?;
        Field::PlaceholderPrefix.text(&self.placeholder_prefix)?;
        self.placeholder_stem()?;
        self.with_checked_variants()
    }
}

/// A placeholder without its random part, which the database adds.
pub(crate) struct Stem {
    pub(crate) name: Name,
    pub(crate) random_characters: usize,
}

/// How long an old name is held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum HoldLength {
    /// This long. A refusal says when it ends.
    Exactly(Duration),
    /// A random length between the two durations. No refusal says when the hold ends, so someone who waits for the name
    /// cannot know when to ask.
    Between(Duration, Duration),
}

impl HoldLength {
    pub(crate) fn check(self) -> Result<(), InvalidInput> {
        let (shortest, longest) = match self {
            Self::Exactly(length) => (length, length),
            Self::Between(shortest, longest) => (shortest, longest),
        };
        if Field::HoldLength.duration(shortest)? > Field::HoldLength.duration(longest)? {
            return Err(InvalidInput::BackwardWindow);
        }
        Ok(())
    }

    pub(crate) fn is_secret(self) -> bool {
        matches!(self, Self::Between(..))
    }

    pub(crate) fn draw(self) -> Result<Duration> {
        match self {
            Self::Exactly(length) => Ok(length),
            Self::Between(shortest, longest) => random::between(shortest, longest),
        }
    }
}
