//! The registry on real PostgreSQL, through its public API. Each test has a database of its own.
//!
//! The modules are those of `src/`, and `model` plays all of them together.

#[path = "../../examples/outbox/cache.rs"]
mod cache;
#[path = "../support/cluster.rs"]
mod cluster;
#[path = "../support/costs/mod.rs"]
mod costs;
#[path = "../support/database.rs"]
mod database;
#[path = "../support/sample.rs"]
mod sample;
mod support;

mod config;
mod db;
mod driver;
mod holds;
mod import;
mod lifecycle;
mod market;
mod messages;
mod model;
mod outbox;
mod player;
mod privacy;
mod reads;
mod regions;
mod rights;
mod schema;
mod staff;
mod testing;
mod upkeep;
mod worlds;

use self::support::{catalogue, crashes, game, pgbouncer, releases, replicated};
