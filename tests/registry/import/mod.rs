//! Imports and merges.

mod contests;
mod following;
mod live_merges;
pub mod merge;
mod merge_races;
mod positions;
pub mod rows;
