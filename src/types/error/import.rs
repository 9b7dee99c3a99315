//! What can stop an import.

use crate::types::{Namespace, Owner};

/// Why an import cannot go on as it is. The call changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The target has no job of that name, or someone else has just abandoned it or planned it again.
    #[error("there is no such import, or it was abandoned or planned again meanwhile")]
    UnknownJob,
    /// The job is at a stage that does not allow this.
    #[error("that cannot be done while the import is at the stage {0:?}")]
    WrongStage(Stage),
    /// A namespace that the job needs has another job under way.
    #[error("the import {job:?} into {:?} is unfinished: apply or abandon it first", namespace.as_str())]
    #[non_exhaustive]
    OtherJob {
        /// Which namespace.
        namespace: Namespace,
        /// Its job.
        job: String,
    },
    /// The job was planned with other sources, or a merge was planned as rows or the reverse.
    #[error(
        "the sources do not fit: give a job the same ones each time, and use plan_merge exactly when it has some"
    )]
    OtherSources,
    /// The job has been applied, partly or completely, and was not planned with this
    /// [input](crate::import::Import::with_input).
    #[error("a job of that name has already imported other rows: give this one a name of its own")]
    OtherInput,
    /// A merge's mapping of ids is not the one that it was planned with.
    #[error(
        "the plan gives {:?} the id {:?}, and this mapping {:?}: use the same one, or plan again",
        owner.as_str(), planned.as_str(), mapped.as_str()
    )]
    #[non_exhaustive]
    OtherMapping {
        /// The first owner of the source for which the two mappings differ.
        owner: Owner,
        /// Its id in the plan.
        planned: Owner,
        /// Its id now.
        mapped: Owner,
    },
    /// Nothing was ever written to this source.
    #[error("there is no namespace {:?} to merge", .0.as_str())]
    UnknownSource(Namespace),
    /// This many owners would get an id that another owner has in the target. Plan again with another mapping, or give
    /// each a [`Decision::Id`](crate::import::Decision::Id).
    #[error("{0} owners would get an id that is in use: map them to other ids")]
    IdClashes(u64),
    /// This many owners would lose their names with no placeholder left for them. Give them a
    /// [`Decision::Rename`](crate::import::Decision::Rename), or let the policy allow longer names.
    #[error(
        "{0} more placeholders are needed than are free: rename some owners, or allow longer names"
    )]
    TooFewPlaceholders(u64),
    /// The plan has no such row, or the decision is not possible for the row. The row may be skipped, its name may be
    /// unusable or blocked, or its id may not clash. Or the decision is for a hold and the row is an owner, or the
    /// reverse.
    #[error("that decision is not possible for that row")]
    ImpossibleDecision,
}

/// How far a job has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Stage {
    /// Its rows are being read, or reading them failed.
    Staging,
    /// It can be reviewed, overridden and applied.
    Planned,
    /// Part of it has been applied.
    Applying,
    /// Everyone has a name.
    Done,
    /// [`abandon`](crate::import::Import::abandon) was interrupted. Call it again.
    Abandoning,
}
