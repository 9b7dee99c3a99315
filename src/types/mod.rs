//! The vocabulary that every capability shares. Nothing here makes a query.

mod change;
mod claim;
mod error;
mod id;
mod input;
mod isolation;
mod position;
mod progress;
pub(crate) mod random;
mod refusal;
mod rules;
mod subject;
mod swept;
mod token;

pub(crate) use change::storable_number;
pub use change::{Change, ChangeKind, Outcome, Peer, Version};
pub use claim::{
    Availability, Claim, ClaimKind, CurrentName, Hold, HoldAction, HoldRecord, Reservation,
};
pub(crate) use error::{Cause, DriverError};
pub use error::{Error, MoveError, Result, SetupError};
#[cfg(feature = "import")]
pub use error::{ImportError, Stage};
pub use id::{Actor, Id, Namespace, Owner, Passport, RequestId, WorldId};
pub(crate) use id::{checked_text, single_id};
pub use input::{Field, InvalidInput, MAX_ID_BYTES, MAX_LIST_LENGTH, Page};
pub(crate) use input::{check_limit, check_list};
pub use isolation::Isolation;
pub use position::Position;
pub use progress::Progress;
pub use refusal::Refusal;
pub(crate) use rules::{DEFAULT_WAIT_LIMIT, Stem};
pub use rules::{HoldLength, Rules};
pub use subject::{Party, Subject};
pub use swept::Swept;
pub use token::Token;
pub(crate) use token::TokenHash;
