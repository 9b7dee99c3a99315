//! Tools for game masters and operators. Their answers say who has each name, so do not show them to players.
//!
//! | To | Call |
//! |---|---|
//! | Take a name away, mend one, or close one | [`force_rename`](crate::PgNameRegistry::force_rename), [`block`](crate::PgNameRegistry::block), [`unblock`](crate::PgNameRegistry::unblock) |
//! | Create or hold a name that the policy refuses | [`Subject::as_staff`](crate::Subject::as_staff), [`hold_for`](crate::PgNameRegistry::hold_for) |
//! | Approve or reject a name that waits | [`approve`](crate::PgNameRegistry::approve), [`lift_owners_hold`](crate::PgNameRegistry::lift_owners_hold) |
//! | See who has a name, or had it | [`explain`](crate::PgNameRegistry::explain), [`bearers_at`](crate::PgNameRegistry::bearers_at) |
//! | List holds and blocks, and who placed or lifted them | [`holds`](crate::PgNameRegistry::holds), [`hold_history`](crate::PgNameRegistry::hold_history) |
//! | Check a whole namespace | [`screen`](crate::PgNameRegistry::screen), [`audit`](crate::PgNameRegistry::audit) |

mod approve;
mod audit;
mod bearers_at;
mod block;
mod explain;
mod force_rename;
mod holds;
mod screen;

pub use audit::{Audit, Violation};
pub use bearers_at::Tenure;
pub use block::Block;
pub use explain::{Explanation, MatchedKey, Obstacle};
pub use force_rename::ForcedRename;
pub use holds::HoldFilter;
pub use screen::{Flagged, Screened};

pub use crate::holds::Lift;
pub use crate::outbox::ConsumerLag;
pub use crate::types::{HoldAction, HoldRecord};
