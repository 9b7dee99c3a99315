//! Names that change hands.

mod cooldowns;
mod reclaiming;
mod sales;
