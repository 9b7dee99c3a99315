//! Tools for game masters and operators. Their answers name holders: keep them from players.
//!
//! The calls are [`force_rename`](crate::PgNameRegistry::force_rename),
//! [`block`](crate::PgNameRegistry::block), [`unblock`](crate::PgNameRegistry::unblock),
//! [`explain`](crate::PgNameRegistry::explain) and [`audit`](crate::PgNameRegistry::audit).

mod audit;
mod block;
mod explain;
mod force_rename;

pub use audit::{Audit, ConsumerLag, Violation};
pub use block::Block;
pub use explain::{Explanation, MatchedKey, Obstacle};
pub use force_rename::ForcedRename;
