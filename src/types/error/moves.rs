//! What can stop a move or a wipe.

use crate::types::{Namespace, WorldId};

/// Why a move or a wipe cannot go on as it is. The step that found this changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// Nothing was ever written to this namespace in the source.
    #[error("the source has no namespace {:?}", .0.as_str())]
    UnknownNamespace(Namespace),
    /// The target already has a namespace of that name, which is not empty or is part of another move.
    #[error(
        "the target has a namespace {:?} already: check that it is the right database, or give this namespace another name there",
        .0.as_str()
    )]
    InUse(Namespace),
    /// An import into the namespace, or a merge of it, is unfinished.
    #[error("the import {job:?} into {:?} is unfinished: apply or abandon it first", namespace.as_str())]
    #[non_exhaustive]
    UnfinishedJob {
        /// The job's target.
        namespace: Namespace,
        /// The job's name.
        job: String,
    },
    /// The namespace is on its way to another place.
    #[error(
        "the namespace is moving to the database {:?}, as {:?}: finish or abandon that move first",
        database.as_str(), namespace.as_str()
    )]
    #[non_exhaustive]
    OtherMove {
        /// The database that it is moving to.
        database: WorldId,
        /// What it is to be called there.
        namespace: Namespace,
    },
    /// The move was never begun, or someone has abandoned it.
    #[error("the namespace is not moving: the move was never begun, or was abandoned")]
    NotMoving,
    /// The target has only a part of the namespace, or none.
    #[error("the target has no whole copy yet: begin the move again")]
    Incomplete,
    /// The source has handed the namespace over to a copy that this target does not have.
    #[error(
        "the namespace was given to a copy in another database than this target: finish the move with that one"
    )]
    OtherTarget,
    /// The source has handed the namespace over, so the move can only be finished.
    #[error(
        "the source has handed the namespace over already: finish the move, and move it back if you must"
    )]
    TooLate,
    /// The namespace to wipe has this many names, which is not the expected number.
    #[error("the namespace has {0} names, which is not what was expected: nothing was wiped")]
    OtherCount(u64),
}
