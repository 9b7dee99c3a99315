#![doc = include_str!("../README.md")]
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
