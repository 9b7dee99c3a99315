//! Tools for game masters.

mod approvals;
mod exceptions;
mod lists;
mod orders;
