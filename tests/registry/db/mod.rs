//! Calls on real connections: pools, locks, waits, retries and failovers.

mod crowds;
mod durability;
mod failover;
mod idempotency;
mod inputs;
mod isolation;
pub mod plans;
mod pools;
mod races;
mod waits;
mod wire;
