//! Following changes.

mod delivery;
mod notifications;
