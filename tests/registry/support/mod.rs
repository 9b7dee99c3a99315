//! What the tests share.

pub mod catalogue;
pub mod first_release;
pub mod game;
pub mod replicated;
