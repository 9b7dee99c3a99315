//! The revision of the routines. Each revision has routines and types of its own in the database.

/// This crate's unit tests are built as the next revision, so that they can run beside this one.
#[cfg(not(test))]
macro_rules! revision {
    () => {
        3
    };
}

#[cfg(test)]
macro_rules! revision {
    () => {
        4
    };
}

/// Raise this in every release that edits a routine. Otherwise databases keep the old routine.
pub(crate) const REVISION: i32 = revision!();

/// The oldest revision whose routines are right for today's tables.
pub(crate) const OLDEST_SERVED: i32 = 3;

/// What `routine.` and `helper.` in the SQL source stand for.
pub(crate) const PREFIX: &str = concat!("name_registry.r", revision!(), "_");
