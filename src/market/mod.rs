//! Names that pass to someone else: sales, and taking names back from owners that are no longer played.
//!
//! The calls are [`sell`](crate::PgNameRegistry::sell) and [`reclaim`](crate::PgNameRegistry::reclaim).
//! Two owners swap names with [`claim_all`](crate::PgNameRegistry::claim_all).

mod reclaim;
mod sell;

pub use sell::{IfLapsed, Sale};
