//! The rights that there can be to a name.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Actor, Namespace, Owner, Refusal, Token, Version};
use crate::name::Name;

/// Whether a player with no right to a name could take it now. This is only advice. Only a reservation keeps a name.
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
    /// The token that commits or cancels the reservation. The registry cannot give out this token again.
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

/// A name that an owner has now.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CurrentName {
    /// The owner that has the name.
    pub owner: Owner,
    /// The display name.
    pub name: String,
    /// It is a placeholder: ask the player to pick a name.
    pub needs_name: bool,
    /// The owner's version.
    pub version: Version,
}

impl CurrentName {
    /// A name that is not a placeholder, for a fake [`NameRegistry`](crate::NameRegistry) to return.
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
    /// When the hold ends. `None` for a permanent block.
    pub ends_at: Option<DateTime<Utc>>,
}

/// Any right to a name, and who has that right. Do not show it to other players.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Claim {
    /// The namespace of the name.
    pub namespace: Namespace,
    /// What sort of right it is.
    pub kind: ClaimKind,
    /// The display name.
    pub name: String,
    /// The account that it is kept for.
    pub actor: Option<Actor>,
    /// The owner that has, will have or last had the name. If the claim is a hold, it is kept for this owner too.
    pub owner: Option<Owner>,
    /// When it ends; for a prepared claim, when it becomes overdue.
    pub ends_at: Option<DateTime<Utc>>,
    /// The member of staff who placed a block, a bar or a grant, or the player whose
    /// [quota](crate::Rules::with_release_hold_quota) a hold counts against.
    pub placed_by: Option<Actor>,
    /// The reason that staff gave.
    pub reason: Option<String>,
}

/// What sort of right a [`Claim`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum ClaimKind {
    /// An owner has the name.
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
    /// Staff have blocked it for everyone.
    Blocked,
    /// A released owner's last name, kept for a restore. It keeps nobody from taking the name, and appears only in an
    /// export.
    Released,
    /// It was sold, and is held for its buyer.
    Sold = 9,
    /// It was sold, and is held for whoever gets it if the sale lapses.
    Unsold,
    /// Staff took it from this owner, which cannot take it again. It does not affect other owners.
    Barred,
    /// This owner had the name before it got a placeholder, and did not lose it by a sanction or a sale. It keeps
    /// nobody from taking the name.
    Lost,
    /// It is held for an owner until staff [approve](crate::PgNameRegistry::approve) or reject it.
    Proposed,
    /// Staff hold it for an owner or an account, which may take it whatever the policy says.
    Granted,
    /// The placeholder that an owner was [created with](crate::PgNameRegistry::create_unnamed), until it has its first
    /// name. It keeps nobody from taking a name.
    Unnamed,
    /// An import or a merge is about to give it to this owner.
    Awaited,
    /// Its owner has left it, but its world has yet to heed the [notice](crate::regions::Notice).
    Shown,
    /// A kind from a newer version of this crate on another server.
    #[cfg_attr(feature = "serde", serde(other))]
    // serde needs this variant to be last, and hosts may have stored the number that 0.1.0 gave it.
    Unknown = 8,
}

/// A record that a hold, a block or a bar was placed or lifted. Do not show it to other players.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HoldRecord {
    /// The record's unique id.
    pub id: Uuid,
    /// When, by the database's clock.
    pub recorded_at: DateTime<Utc>,
    /// The namespace of the name.
    pub namespace: Namespace,
    /// What was done.
    pub action: HoldAction,
    /// What sort of hold it was.
    pub kind: ClaimKind,
    /// The display name.
    pub name: String,
    /// The account that it was kept for.
    pub account: Option<Actor>,
    /// The owner that the hold was kept for, or that the bar applied to.
    pub owner: Option<Owner>,
    /// When it was due to end. `None` if it was permanent, or if its end was secret.
    pub ends_at: Option<DateTime<Utc>>,
    /// Who did it. `None` after that account's erasure.
    pub actor: Option<Actor>,
    /// The reason that they gave.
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
