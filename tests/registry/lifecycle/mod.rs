//! Deleting, restoring and moving owners.

mod deletion;
mod transfers;
