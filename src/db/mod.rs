//! Calling a routine and decoding its reply, on a blocking or an async connection.
//!
//! `core/` has the SQL that all capabilities share: gates, locks, requests, obstacles and changes.

mod arguments;
#[cfg(feature = "async")]
pub(crate) mod asynchronous;
pub(crate) mod blocking;
mod call;
mod exchange;
mod nesting;
mod op;
mod reply;
pub(crate) mod rows;
mod screening;
mod trace;
mod wanted;

pub(crate) use arguments::{Fingerprint, account_arg, actor_arg, naming_rules, rules_arg};
pub(crate) use call::{Arg, Call, call, composite};
pub(crate) use nesting::Nesting;
pub(crate) use op::{Op, Row, Statement};
pub(crate) use reply::{Fields, Reply, ReplySql};
pub(crate) use trace::Trace;
pub(crate) use wanted::Wanted;
