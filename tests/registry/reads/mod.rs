//! Reading names and history.

pub mod lookups;
mod search_cost;
mod typing;
