//! What must hold whatever the rules are. These know only the public API, and nothing of the model.

pub mod agreement;
pub mod detours;
pub mod losses;
// Its code is the manual's, as that is laid out.
#[rustfmt::skip]
#[allow(unused_variables, reason = "a recipe leaves its host's part to a comment")]
pub mod recipes;
mod upgrades;
