//! Tools for game masters.

mod lists;
mod orders;
