//! Names that change hands.

mod reclaiming;
mod sales;
