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
//! | Tell a player why not | [`Refusal`], [`Error`] |
//! | Choose which names are valid, and set holds and cooldowns | [`NamePolicy`], [`Rules`] |
//! | Delete, restore, transfer, search and sweep | [`PgNameRegistry`] |
//! | Moderate, export and erase | [`staff`], [`privacy`] |
//! | Follow changes | [`outbox`], [`effect`] |
//! | Keep names unique across databases | [`regions`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `async` | `AsyncPgNameRegistry`, for `diesel-async` on tokio |
//! | `import` | The `import` module: existing tables, world merges and new key options |
//! | `serde` | Serialisation of what crosses the wire |
//!
//! Each call opens a `tracing` span named `name_registry`, with the fields `operation`, `namespace`
//! and `outcome`, and never a name or a token.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// First, because the modules after it declare their operations with its macro.
#[macro_use]
mod pg;

mod change;
mod claim;
mod error;
mod id;
mod input;
mod random;
mod refusal;
mod registry;
mod rules;
mod subject;
mod token;

pub mod effect;
#[cfg(feature = "import")]
pub mod import;
pub mod name;
pub mod outbox;
pub mod regions;
pub mod retry;
pub mod schema;

pub use change::{Change, ChangeKind, Outcome, Peer, Version};
pub use claim::{Availability, Claim, ClaimKind, CurrentName, Hold, Reservation};
pub use error::{Error, Result};
pub use id::{Actor, Id, Namespace, Owner, RequestId};
pub use input::{Field, InvalidInput, MAX_ID_BYTES, MAX_LIST_LENGTH, Page};
pub use name::{Name, NameError, NamePolicy};
#[cfg(feature = "async")]
pub use pg::AsyncPgNameRegistry;
pub use pg::{
    PgNameRegistry,
    lifecycle::{IfTaken, Transfer, Transferred},
    limits::RateLimit,
    sweep::Swept,
};
pub use pg::{privacy, staff};
pub use refusal::Refusal;
pub use registry::NameRegistry;
pub use rules::{HoldLength, Rules};
pub use subject::Subject;
pub use token::Token;

/// Compiles the code in the manual, and runs the README's.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/recipes.md")]
    struct Recipes;
    #[doc = include_str!("../docs/errors.md")]
    struct Errors;
    #[doc = include_str!("../docs/adoption.md")]
    struct Adoption;
    #[doc = include_str!("../docs/deployment.md")]
    struct Deployment;
}
