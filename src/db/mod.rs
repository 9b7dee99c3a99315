//! Calling a routine and reading its reply, on a blocking or an async connection.
//!
//! A [`Statement`] is text and values, and a reply is rows of plain [`Column`]s. Only `driver.rs`,
//! `blocking.rs` and `asynchronous.rs` send anything. The SQL here is what every write shares: the
//! deadline, gates, locks and the record of requests.

mod arguments;
#[cfg(feature = "async")]
pub(crate) mod asynchronous;
pub(crate) mod blocking;
mod call;
mod decode;
mod driver;
mod exchange;
mod fingerprint;
mod nesting;
mod op;
mod records;
mod reply;
mod screening;
mod statement;
mod trace;
mod wanted;

pub(crate) use arguments::{HoldRule, Role, cooldown, subject_arg};
pub(crate) use call::{Arg, Call, Routine, call, composite};
pub(crate) use decode::{Column, Columns, Decode, Label, SelectList, labels, parsed, record};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use nesting::Nesting;
pub(crate) use op::Op;
pub(crate) use records::{KeptPositions, Right, claim_label};
pub(crate) use reply::{Reply, Verdict};
pub(crate) use statement::{Statement, Value};
pub(crate) use trace::Trace;
pub(crate) use wanted::Wanted;
