//! Calling a routine and reading its reply, through any [`Driver`].
//!
//! A [`Statement`] is text and values, and a reply is rows of plain [`Column`]s. The SQL here is what
//! every write shares: the deadline, gates, locks and the record of requests.

mod arguments;
mod call;
mod decode;
mod driver;
mod fingerprint;
mod op;
mod records;
mod reply;
mod run;
mod screening;
mod statement;
mod trace;
mod wanted;

pub(crate) use arguments::{HoldRule, Journey, Role, cooldown, subject_arg, subject_as};
pub(crate) use call::{Arg, Call, Routine, call, composite};
pub(crate) use decode::{
    Column, ColumnType, Columns, Decode, Label, SelectList, labels, parsed, record,
};
#[cfg(feature = "diesel")]
pub(crate) use driver::block_on;
pub(crate) use driver::{Driver, Nesting, commit_or_fail};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use op::Op;
pub(crate) use records::{KeptPositions, Right, claim_label};
pub(crate) use reply::{NoValue, Reply, Verdict};
pub(crate) use run::{ask, run};
pub(crate) use screening::Screening;
pub(crate) use statement::{Length, Statement, Value};
pub(crate) use trace::Trace;
pub(crate) use wanted::{Wanted, stems};
