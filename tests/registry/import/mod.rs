//! Imports and merges.

mod live_merges;
pub mod merge;
mod merge_races;
pub mod rows;
