//! What a write did.

use chrono::{DateTime, Utc};

/// Whether this call carried out a request, or an earlier call had already done so.
///
/// Do the host's part of a change, such as charging for a rename, only for `Applied`.
#[must_use = "a replay must not repeat the host's side of the change"]
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Outcome<T> {
    /// This call did it.
    Applied(T),
    /// An earlier call did it, and this is that call's result.
    Replayed(T),
}

impl<T> Outcome<T> {
    /// The result, whichever call produced it.
    pub fn into_inner(self) -> T {
        match self {
            Self::Applied(value) | Self::Replayed(value) => value,
        }
    }

    /// Whether this call did it.
    pub fn is_applied(&self) -> bool {
        matches!(self, Self::Applied(_))
    }

    /// Converts the result and keeps the outcome.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Applied(value) => Outcome::Applied(convert(value)),
            Self::Replayed(value) => Outcome::Replayed(convert(value)),
        }
    }
}

/// The number of an owner's latest change. It starts at 1 and only rises, also across a transfer
/// or a merge. Convert it to and from `i64` to store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Version(i64);

/// Lets a host store and print a counter that is otherwise opaque.
macro_rules! storable_number {
    ($name:ident) => {
        impl From<i64> for $name {
            fn from(number: i64) -> Self {
                Self(number)
            }
        }

        impl From<$name> for i64 {
            fn from(number: $name) -> Self {
                number.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}
pub(crate) use storable_number;

use super::{Actor, Namespace, Owner};
storable_number!(Version);

/// One step in an owner's history. The outbox delivers the same values.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Change {
    /// Where it happened.
    pub namespace: Namespace,
    /// Whose name changed.
    pub owner: Owner,
    /// The owner's version from this change on.
    pub version: Version,
    /// What happened.
    pub kind: ChangeKind,
    /// The name that the owner last had. An owner that is restored, imported or arrives from elsewhere did not have
    /// that name in this namespace just before the change. `None` after an erasure.
    pub old_name: Option<String>,
    /// The owner's name from this change on. `None` when it has none, and after an erasure.
    pub new_name: Option<String>,
    /// The new name is a placeholder: ask the player to pick one.
    pub needs_name: bool,
    /// Who asked. `None` for an import or a merge, and after an erasure.
    pub actor: Option<Actor>,
    /// The reason, if staff made the change.
    pub reason: Option<String>,
    /// The same owner on the other side of a transfer or a merge, where its history goes on.
    pub peer: Option<Peer>,
    /// When, by the database's clock.
    pub changed_at: DateTime<Utc>,
}

impl Change {
    /// The owner's name from this change on, as the registry has tidied it. A creation and a rename always have one.
    /// The text is empty if [`new_name`](Self::new_name) is `None`, as after a deletion.
    pub fn name(&self) -> &str {
        self.new_name.as_deref().unwrap_or_default()
    }

    /// A change with no names, actor or peer, for a fake [`NameRegistry`](crate::NameRegistry) to
    /// fill in.
    pub fn new(
        namespace: Namespace,
        owner: Owner,
        version: Version,
        kind: ChangeKind,
        changed_at: DateTime<Utc>,
    ) -> Self {
        Self {
            namespace,
            owner,
            version,
            kind,
            old_name: None,
            new_name: None,
            needs_name: false,
            actor: None,
            reason: None,
            peer: None,
            changed_at,
        }
    }
}

/// An owner in a namespace, named from outside it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Peer {
    /// Its namespace.
    pub namespace: Namespace,
    /// Its kind and id there.
    pub owner: Owner,
}

/// What a [`Change`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum ChangeKind {
    /// The owner was created, with a name or a placeholder.
    Created,
    /// A player renamed it, or staff did so for the player.
    Renamed,
    /// Staff renamed it.
    Forced,
    /// It was deleted and gave up its name.
    Released,
    /// Its deletion was undone.
    Restored,
    /// It left for another namespace.
    MovedOut,
    /// It came from another namespace.
    MovedIn,
    /// It came from the host's own table.
    Imported,
    /// It came with a merge.
    Merged,
    /// The host took its name away: for a rival in an import or a merge, or with
    /// [`reclaim`](crate::PgNameRegistry::reclaim). Only a reclaim has an actor and a reason.
    Displaced,
    /// Everything about it was erased.
    Erased,
    /// A kind from a newer version of this crate on another server. The change's names are still correct.
    #[cfg_attr(feature = "serde", serde(other))]
    Unknown,
}
