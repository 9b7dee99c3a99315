//! Unique character and guild names for game backends, committed inside your own PostgreSQL
//! transaction. A name never has two owners, whatever races, retries, crashes or Unicode tricks
//! occur.
//!
//! ```
//! use diesel::prelude::*;
//! use name_registry::{NameRegistry, Outcome, PgNameRegistry, RequestId, Subject, Token};
//!
//! /// Called with the token that `names.reserve(conn, subject, "검은기사")` gave the client.
//! fn buy_rename(
//!     names: &PgNameRegistry,
//!     conn: &mut PgConnection,
//!     subject: &Subject,
//!     token: &Token,
//!     request_id: &RequestId,
//! ) -> name_registry::Result<()> {
//!     conn.transaction(|conn| {
//!         // Lock your own character row here.
//!         if let Outcome::Applied(change) = names.commit(conn, subject, token, request_id)? {
//!             // Spend the ticket and store `change.new_name` here. A retry is `Replayed` instead.
//!         }
//!         Ok(())
//!     })
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Install the tables | [`schema::migrate`] |
//! | Check, reserve, commit and look up names | [`NameRegistry`], [`Subject`] |
//! | Tell a player why not | [`Refusal`], [`messages`], [`Error`] |
//! | Choose which names are valid, and set holds and cooldowns | [`NamePolicy`], [`Rules`] |
//! | Delete, restore, transfer, search, sweep and monitor | [`PgNameRegistry`] |
//! | Sell, swap and reclaim names | [`market`] |
//! | Moderate, export and erase | [`staff`], [`privacy`] |
//! | Follow changes | [`outbox`], [`effect`] |
//! | Keep names unique across databases | [`regions`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `async` | `AsyncNameRegistry` and `AsyncPgNameRegistry`, for `diesel-async` on tokio |
//! | `import` | The `import` module: existing tables, world merges and new key options |
//! | `serde` | Rules from a configuration file, and serialisation of what crosses the wire |
//!
//! Each call opens a `tracing` span named `name_registry`, with the fields `operation`, `namespace`
//! and `outcome`, and never a name or a token. The outcome is `ok`, `replayed`, or the code of an error
//! or of the reason why a checked name is unavailable.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each group of modules builds on those before it.
pub mod name;
mod revision;
mod types;

mod db;
mod registry;
pub mod retry;

#[cfg(feature = "serde")]
mod config;
pub mod effect;
mod holds;
#[cfg(feature = "import")]
pub mod import;
mod lifecycle;
pub mod market;
pub mod messages;
pub mod outbox;
mod player;
pub mod privacy;
mod reads;
pub mod regions;
pub mod staff;
mod testing;
mod upkeep;

pub mod schema;

pub use lifecycle::{IfTaken, Transfer, Transferred};
pub use name::{Name, NameError, NamePolicy};
pub use player::RateLimit;
pub use reads::Status;
#[cfg(feature = "async")]
pub use registry::{AsyncNameRegistry, AsyncPgNameRegistry};
pub use registry::{NameRegistry, PgNameRegistry};
pub use types::{
    Actor, Availability, Change, ChangeKind, Claim, ClaimKind, CurrentName, Error, Field, Hold,
    HoldLength, Id, InvalidInput, MAX_ID_BYTES, MAX_LIST_LENGTH, Namespace, Outcome, Owner, Page,
    Party, Peer, Refusal, RequestId, Reservation, Result, Rules, Subject, Token, Version,
};
pub use upkeep::{Health, Swept};

/// Compiles the code in the manual. `scripts/check-quick-start` runs the README's and that of the tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/recipes.md")]
    struct Recipes;
    #[doc = include_str!("../docs/live-game.md")]
    struct LiveGame;
    #[doc = include_str!("../docs/errors.md")]
    struct Errors;
    #[doc = include_str!("../docs/adoption.md")]
    struct Adoption;
    #[doc = include_str!("../docs/deployment.md")]
    struct Deployment;
    #[doc = include_str!("../docs/configuration.md")]
    struct Configuration;
    #[doc = include_str!("../docs/testing.md")]
    struct Testing;
}
