//! Imports and merges.

mod contests;
mod following;
mod live_merges;
pub mod merge;
mod merge_races;
pub mod rows;
