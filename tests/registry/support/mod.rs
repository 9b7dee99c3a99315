//! What the tests share.

pub mod catalogue;
pub mod crashes;
pub mod game;
pub mod journeys;
mod moves;
pub mod pgbouncer;
pub mod releases;
pub mod replicated;
