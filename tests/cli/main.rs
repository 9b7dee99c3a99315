//! The program `name-registry`, run as a process and judged by its output and its exit codes.

#[path = "../support/cluster.rs"]
mod cluster;
#[path = "../support/database.rs"]
mod database;
mod operator;

mod check;
mod connections;
mod conventions;
mod health;
mod jobs;
mod privacy;
mod reclaim;
mod staff;
mod upkeep;
mod worlds;
