//! How far long work has come.

/// How far an import, a move or a wipe has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows that are finished, including those of earlier attempts.
    pub done: u64,
    /// All the rows that there are to do.
    pub total: u64,
}
