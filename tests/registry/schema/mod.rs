//! Installing and upgrading.

pub mod citus;
mod environment;
mod first_release;
mod install;
mod live_upgrades;
mod second_release;
mod third_release;
mod unfinished_merge;
