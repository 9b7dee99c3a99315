//! Places in the outbox.

use super::storable_number;

/// A place in one namespace's outbox. Positions count up from 1 with no holes. Convert it to and
/// from `i64` to store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Position(i64);
storable_number!(Position);

impl Position {
    /// Before the first change.
    pub const START: Self = Self(0);
}
