//! Unique character and guild names for game backends, committed inside your own PostgreSQL
//! transaction. A name never has two owners, whatever races, retries, crashes or Unicode tricks
//! occur.
//!
//! ```
//! use diesel::prelude::*;
//! use name_registry::{Outcome, PgNameRegistry, RequestId, Subject, Token};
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
//!             // Take the payment and store `change.name()` here. A retry is `Replayed` instead.
//!         }
//!         Ok(())
//!     })
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Learn the basics, or follow a guide for one task | [`guide::getting_started`], [`guide`] |
//! | Use diesel, diesel-async, sqlx or tokio-postgres | [`driver`] |
//! | Install the tables | [`schema::migrate`] |
//! | Check, reserve, commit and look up names | [`PgNameRegistry`], [`Subject`] |
//! | Tell a player why not | [`Refusal`], [`messages`], [`Error`] |
//! | Choose which names are valid, and set holds and cooldowns | [`NamePolicy`], [`Rules`] |
//! | Delete, restore, transfer, search, sweep and monitor | [`PgNameRegistry`] |
//! | Sell, swap and reclaim names | [`market`] |
//! | Moderate, export and erase | [`staff`], [`privacy`] |
//! | Follow changes | [`outbox`], [`effect`] |
//! | Keep names unique across databases | [`regions`] |
//! | Move a world or an owner to another database, or wipe a world | [`worlds`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `diesel`, the default | The methods of `PgNameRegistry`, for diesel's blocking connections |
//! | `async`, `sqlx`, `tokio-postgres`, `deadpool-postgres` | `AsyncPgNameRegistry`, for that driver. `async` is diesel-async. |
//! | `import` | The `import` module: existing tables, world merges and new key options. It needs diesel and libpq. |
//! | `cli` | The program `name-registry`, for operators. A library has no use for it. |
//! | `serde` | Rules to and from a file, and serialisation of what crosses the wire |
//!
//! With no driver, the crate is the module [`name`], which builds for WebAssembly too.
//!
//! Each call opens a `tracing` span named `name_registry`, with the fields `operation`, `namespace`
//! and `outcome`, and never a name or a token. The outcome is `ok`, `replayed`, or the code of an error
//! or of the reason why a checked name is unavailable.

#![forbid(unsafe_code)]
#![deny(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "serde")]
mod config;
pub mod name;

// Each group of modules builds on those before it.
#[cfg(feature = "__database")]
mod revision;
#[cfg(feature = "__database")]
mod types;

#[cfg(feature = "__database")]
mod db;
#[cfg(feature = "__database")]
pub mod driver;
#[cfg(feature = "__database")]
mod registry;
#[cfg(feature = "__database")]
pub mod retry;
#[cfg(feature = "__database")]
mod steps;

#[cfg(feature = "__database")]
pub mod effect;
#[cfg(feature = "__database")]
mod holds;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "__database")]
mod lifecycle;
#[cfg(feature = "__database")]
pub mod market;
#[cfg(feature = "__database")]
pub mod messages;
#[cfg(feature = "__database")]
pub mod outbox;
#[cfg(feature = "__database")]
mod player;
#[cfg(feature = "__database")]
pub mod privacy;
#[cfg(feature = "__database")]
mod reads;
#[cfg(feature = "__database")]
pub mod regions;
#[cfg(feature = "__database")]
pub mod staff;
#[cfg(feature = "__database")]
mod testing;
#[cfg(feature = "__database")]
mod upkeep;
#[cfg(feature = "__database")]
pub mod worlds;

#[cfg(feature = "__database")]
pub mod schema;

pub use self::name::{Name, NameError, NamePolicy};
#[cfg(feature = "__database")]
pub use self::{
    lifecycle::{IfTaken, Transfer, Transferred},
    player::{NameRegistry, RateLimit},
    reads::Status,
    registry::PgNameRegistry,
    types::{
        Actor, Availability, Change, ChangeKind, Claim, ClaimKind, CurrentName, Error, Field, Hold,
        HoldLength, Id, InvalidInput, MAX_ID_BYTES, MAX_LIST_LENGTH, Namespace, Outcome, Owner,
        Page, Party, Peer, Refusal, RequestId, Reservation, Result, Rules, Subject, Swept, Token,
        Version,
    },
    upkeep::{ExpiredHistory, Health, MovePhase, NamespaceState},
};
#[cfg(feature = "__async")]
pub use self::{player::AsyncNameRegistry, registry::AsyncPgNameRegistry};

#[cfg(any(doc, doctest))]
pub mod guide;
