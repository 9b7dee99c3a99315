//! Sweeping and monitoring.

mod health;
mod sweep;
