//! The answers that are meant for the player.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::Version;
use crate::name::NameError;

/// Why a request was turned down. The call changed nothing and the transaction is still usable.
///
/// A refusal never says or hints who has a name. For text to show to players, see [`messages`](crate::messages). The
/// `Display` text is plain English for tools and logs.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The policy does not allow the name.
    #[error(transparent)]
    Invalid(#[from] NameError),
    /// The name, or one that looks like it, is in use, reserved or blocked permanently.
    #[error("that name is taken")]
    Taken,
    /// The name, or one that looks like it, is held for a time.
    #[error("that name is not free yet")]
    Held {
        /// When to try again. `None` when the hold ends at a random time, which is a secret.
        until: Option<DateTime<Utc>>,
    },
    /// The owner already has exactly that name.
    #[error("that is the current name")]
    Unchanged,
    /// The owner was renamed too recently.
    #[error("the name cannot be changed again until {until}")]
    Cooldown {
        /// When to try again.
        until: DateTime<Utc>,
    },
    /// The token is malformed, used, replaced or someone else's. All these cases get the same answer.
    #[error("that reservation is not valid")]
    InvalidToken,
    /// The reservation's deadline has passed.
    #[error("that reservation has expired")]
    Expired,
    /// Another actor has a live reservation for this owner.
    #[error("someone else is already changing this name")]
    OwnerBusy,
    /// The registry has no such owner here, or it has moved away or been erased.
    #[error("no such owner has a name here")]
    UnknownOwner,
    /// A creation or a transfer names an id that is or was in use.
    #[error("an owner with that id exists already")]
    OwnerExists,
    /// The owner is deleted. Restore it first.
    #[error("that owner has been deleted")]
    Released,
    /// A restore names an owner that is not deleted.
    #[error("that owner has not been deleted")]
    NotReleased,
    /// The owner has changed since the version that the subject expects.
    #[error("the name has changed meanwhile")]
    StaleVersion {
        /// The owner's version now.
        current: Version,
    },
    /// The actor has used this request id for something else.
    #[error("that request id was used for another request")]
    RequestMismatch,
    /// The request was carried out before, and its result has since been erased.
    #[error("that request was carried out, and its result has been erased")]
    Erased,
    /// The account has as many names held for it as the rules allow.
    #[error("an account can have at most {quota} names held")]
    QuotaReached {
        /// The limit.
        quota: usize,
    },
    /// There is no such hold, block or bar to lift, or no such proposal to approve.
    #[error("that name is not held")]
    NotHeld,
    /// The seller does not have the name that it offers.
    #[error("that is not the current name, so it cannot be sold")]
    NotBorne,
    /// Every [tag](crate::name::Tags) of this name is in use.
    #[error("too many players have that name")]
    NoFreeTag,
    /// The owner needs a placeholder, and all placeholders are in use. Only a policy of very short names has so few
    /// placeholders.
    #[error("no temporary name is free")]
    NoFreePlaceholder,
    /// The actor has asked too often.
    #[error("too many attempts; try again in {} s", retry_after.as_secs() + 1)]
    RateLimited {
        /// How long to wait.
        retry_after: Duration,
    },
    /// An import, a merge, a move between databases or a wipe is under way. Try again later.
    #[error("names cannot be changed just now; try again later")]
    Paused,
    /// A prepared claim or a departure is not settled yet, or a world has yet to heed a notice. Try again shortly.
    #[error("an earlier change is still being completed; try again shortly")]
    Pending,
    /// This prepared claim or departure was called off. Start again with a new request id.
    #[error("the request took too long and was called off")]
    Revoked,
    /// One of several claims was refused, so none was made.
    #[error("{refusal}")]
    OneOf {
        /// The place of the refused claim in the list, counting from 0.
        index: usize,
        /// Why that claim was refused.
        refusal: Box<Refusal>,
    },
}

impl Refusal {
    /// A key for translation that never changes. An invalid name has the code of its
    /// [`NameError`], and one of several claims has the code of its own refusal.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(error) => error.code(),
            Self::Taken => "taken",
            Self::Held { .. } => "held",
            Self::Unchanged => "unchanged",
            Self::Cooldown { .. } => "cooldown",
            Self::InvalidToken => "invalid_token",
            Self::Expired => "expired",
            Self::OwnerBusy => "owner_busy",
            Self::UnknownOwner => "unknown_owner",
            Self::OwnerExists => "owner_exists",
            Self::Released => "released",
            Self::NotReleased => "not_released",
            Self::StaleVersion { .. } => "stale_version",
            Self::RequestMismatch => "request_mismatch",
            Self::Erased => "erased",
            Self::QuotaReached { .. } => "quota_reached",
            Self::NotHeld => "not_held",
            Self::NotBorne => "not_borne",
            Self::NoFreeTag => "no_free_tag",
            Self::NoFreePlaceholder => "no_free_placeholder",
            Self::RateLimited { .. } => "rate_limited",
            Self::Paused => "paused",
            Self::Pending => "pending",
            Self::Revoked => "revoked",
            Self::OneOf { refusal, .. } => refusal.code(),
        }
    }
}

/// An object with `code`, `message` and whatever fields the refusal has. An invalid name has the field `name_error`,
/// which is an object too. A refusal cannot be deserialised, so a client should use the code.
#[cfg(feature = "serde")]
impl serde::Serialize for Refusal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap as _;

        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", self.code())?;
        map.serialize_entry("message", &self.to_string())?;

        let mut cause = self;
        if let Self::OneOf { index, refusal } = self {
            map.serialize_entry("index", index)?;
            cause = refusal;
        }
        match cause {
            Self::Invalid(error) => map.serialize_entry("name_error", error)?,
            Self::Held { until: Some(until) } | Self::Cooldown { until } => {
                map.serialize_entry("until", until)?;
            }
            Self::StaleVersion { current } => map.serialize_entry("current", current)?,
            Self::QuotaReached { quota } => map.serialize_entry("quota", quota)?,
            Self::RateLimited { retry_after } => {
                map.serialize_entry("retry_after_seconds", &retry_after.as_secs_f64())?;
            }
            _ => {}
        }
        map.end()
    }
}
