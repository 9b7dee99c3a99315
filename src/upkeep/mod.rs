//! Keeping a registry in good order: sweeping it, and watching its background work.

mod health;
mod sweep;

pub use self::health::{Health, NamespaceState};
pub use self::sweep::Swept;
