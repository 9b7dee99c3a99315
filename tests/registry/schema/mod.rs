//! Installing and upgrading.

pub mod citus;
mod first_release;
mod install;
mod live_upgrades;
mod old_servers;
mod second_release;
