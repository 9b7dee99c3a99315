//! Worlds that each have a database: moving one, transferring an owner between two, and wiping one.
//!
//! | To | Call |
//! |---|---|
//! | Move a namespace to another database | [`begin_move`](crate::PgNameRegistry::begin_move), then [`finish_move`](crate::PgNameRegistry::finish_move) |
//! | Merge worlds of two databases | The same, and then an ordinary merge, which is in the module `import` |
//! | Transfer an owner to another database | [`depart`](crate::PgNameRegistry::depart), [`arrive`](crate::PgNameRegistry::arrive) and [`confirm`](crate::PgNameRegistry::confirm) |
//! | Empty a namespace for a fresh start | [`wipe`](crate::PgNameRegistry::wipe) |
//!
//! Every step can be repeated after a crash.

mod clearing;
mod moves;
mod step;
mod travel;

pub use self::clearing::ExpectedNames;
pub use self::moves::{Begun, Move};
pub use self::travel::{Arrival, Departure};
pub use crate::regions::World;
pub use crate::types::{MoveError, Passport, Progress, WorldId};
