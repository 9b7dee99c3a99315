//! The player's path.

mod naming;
mod rename_screen;
mod reservations;
