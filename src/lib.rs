//! Unique character and guild names for game backends.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod name;
