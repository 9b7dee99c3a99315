//! Keeping a registry in good order: sweeping it, and watching its background work.

mod health;
mod retention;
mod sweep;

pub use self::health::{Health, MovePhase, NamespaceState};
pub use self::retention::ExpiredHistory;
