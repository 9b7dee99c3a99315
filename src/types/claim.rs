//! The rights that there can be to a name.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Actor, Namespace, Owner, Refusal, Token, Version};
use crate::name::Name;

/// Whether a stranger could take a name just now. It is advice: only a reservation keeps a name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Availability {
    /// It is valid and free. Show the player its [`display`](Name::display) form.
    Available(Name),
    /// It would be refused.
    Unavailable(Refusal),
}

impl Availability {
    /// Whether the name is valid and free.
    pub fn is_available(&self) -> bool {
        matches!(self, Self::Available(_))
    }
}

/// A name kept for a subject until a deadline.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reservation {
    /// Commits or cancels it. The registry cannot give it out again.
    pub token: Token,
    /// The display name that a commit will give.
    pub name: String,
    /// The deadline, by the database's clock.
    pub ends_at: DateTime<Utc>,
}

impl Reservation {
    /// For a fake [`NameRegistry`](crate::NameRegistry) to return.
    pub fn new(token: Token, name: String, ends_at: DateTime<Utc>) -> Self {
        Self { token, name, ends_at }
    }
}

/// A name that an owner bears now.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CurrentName {
    /// Who bears it.
    pub owner: Owner,
    /// The display name.
    pub name: String,
    /// It is a placeholder: ask the player to pick a name.
    pub needs_name: bool,
    /// The owner's version.
    pub version: Version,
}

impl CurrentName {
    /// A name that is no placeholder, for a fake [`NameRegistry`](crate::NameRegistry) to return.
    pub fn new(owner: Owner, name: String, version: Version) -> Self {
        Self { owner, name, needs_name: false, version }
    }
}

/// A hold or a block that was placed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hold {
    /// The display name.
    pub name: String,
    /// When it ends; `None` for a block for good.
    pub ends_at: Option<DateTime<Utc>>,
}

/// Any right to a name, with who has it. Not for other players' eyes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Claim {
    /// Where.
    pub namespace: Namespace,
    /// What sort of right it is.
    pub kind: ClaimKind,
    /// The display name.
    pub name: String,
    /// The account that it is kept for.
    pub actor: Option<Actor>,
    /// The owner that bears, will bear or last bore the name. A hold is kept for it too.
    pub owner: Option<Owner>,
    /// When it ends; for a prepared claim, when it becomes overdue.
    pub ends_at: Option<DateTime<Utc>>,
    /// The member of staff who placed a block, a bar or a grant, or the player whose
    /// [quota](crate::Rules::with_release_hold_quota) a hold counts against.
    pub placed_by: Option<Actor>,
    /// Why they did.
    pub reason: Option<String>,
}

/// What sort of right a [`Claim`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum ClaimKind {
    /// An owner bears the name.
    Current,
    /// It is reserved with a token.
    Reserved,
    /// It waits for a world's verdict, as in [`regions`](crate::regions), or its owner has
    /// [departed](crate::PgNameRegistry::depart) for another database.
    Prepared,
    /// It is held after a rename, or after the host reclaimed it.
    Former,
    /// It is held after its owner was released or moved away.
    Vacated,
    /// It is held for an account, as before a launch.
    Promised,
    /// Staff closed it to everyone.
    Blocked,
    /// A released owner's last name, kept for a restore. It stops nobody and appears only in an
    /// export.
    Released,
    /// It was sold, and is held for its buyer.
    Sold = 9,
    /// It was sold, and is held for whoever gets it if the sale lapses.
    Unsold,
    /// Staff took it from this owner, which cannot take it again. It stops nobody else.
    Barred,
    /// This owner has a placeholder instead of it, though not by a sanction or a sale. It stops nobody.
    Lost,
    /// It is held for an owner until staff [approve](crate::PgNameRegistry::approve) or reject it.
    Proposed,
    /// Staff hold it for an owner or an account, which may take it whatever the policy says.
    Granted,
    /// The placeholder that an owner was [created with](crate::PgNameRegistry::create_unnamed),
    /// until it has its first name. It stops nobody.
    Unnamed,
    /// An import or a merge is about to give it to this owner.
    Awaited,
    /// Its owner has left it, but its world has yet to heed the [notice](crate::regions::Notice).
    Shown,
    /// A kind from a newer version of this crate on another server.
    #[cfg_attr(feature = "serde", serde(other))]
    // serde needs it last, and hosts may have stored the number that 0.1.0 gave it.
    Unknown = 8,
}

/// That a hold, a block or a bar was placed or lifted. Not for other players' eyes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HoldRecord {
    /// Tells it from every other record.
    pub id: Uuid,
    /// When, by the database's clock.
    pub recorded_at: DateTime<Utc>,
    /// Where.
    pub namespace: Namespace,
    /// What was done.
    pub action: HoldAction,
    /// What sort of hold it was.
    pub kind: ClaimKind,
    /// The display name.
    pub name: String,
    /// The account that it was kept for.
    pub account: Option<Actor>,
    /// The owner that it was kept for, or barred to.
    pub owner: Option<Owner>,
    /// When it was to end. `None` for good, or at a secret time.
    pub ends_at: Option<DateTime<Utc>>,
    /// Who did it. `None` after that account's erasure.
    pub actor: Option<Actor>,
    /// Why they did.
    pub reason: Option<String>,
}

/// What a [`HoldRecord`] records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum HoldAction {
    /// It was placed.
    Placed,
    /// It was ended early.
    Lifted,
}
