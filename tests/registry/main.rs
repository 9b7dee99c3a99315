//! The registry on real PostgreSQL, through its public API. Each test has a database of its own.

#[path = "../support/cluster.rs"]
mod cluster;
#[path = "../support/database.rs"]
mod database;
mod game;

mod citus;
mod deletion;
mod holds;
mod idempotency;
mod import;
mod inputs;
mod merge;
mod merge_races;
mod naming;
mod outbox;
mod privacy;
mod races;
mod reads;
mod regions;
mod reservations;
mod schema;
mod staff;
mod transfers;
mod upkeep;
