//! Reading names and history.

pub mod lookups;
mod typing;
