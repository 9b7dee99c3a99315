//! The registry on real PostgreSQL, through its public API. Each test has a database of its own.

#[path = "../../examples/outbox/cache.rs"]
mod cache;
mod catalogue;
#[path = "../support/cluster.rs"]
mod cluster;
#[path = "../support/database.rs"]
mod database;
mod first_release;
mod game;
mod replicated;

mod asynchronous;
mod citus;
mod configuration;
mod deletion;
mod disguises;
mod durability;
mod failover;
mod health;
mod holds;
mod host_tests;
mod idempotency;
mod import;
mod inputs;
mod isolation;
mod live_merges;
mod live_upgrades;
mod loopholes;
mod market;
mod merge;
mod merge_races;
mod messages;
mod model;
mod naming;
mod notifications;
mod old_servers;
mod outbox;
mod plans;
mod pools;
mod privacy;
mod races;
mod reads;
mod reclaiming;
mod regions;
mod rename_screen;
mod reservations;
mod schema;
mod second_release;
mod staff;
mod staff_lists;
mod tags;
mod transfers;
mod typing;
mod upgrades;
mod upkeep;
mod waits;
mod ways;
mod wire;
