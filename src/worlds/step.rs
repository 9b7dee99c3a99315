//! Running one step of a move or a wipe, and the reasons why a step can stop.

use crate::db::{Decode, Driver, Label, Routine, Verdict, record};
use crate::steps::Work;
use crate::types::{Error, MoveError, Namespace, Result, SetupError, WorldId};

/// Few enough that the client's memory use stays low even if every row is as long as a row can be.
pub(super) const ROWS_PER_PAGE: i32 = 2_500;

record! {
    struct Hitch {
        problem: Label,
        refusal: Option<Verdict>,
        namespace: Option<Namespace>,
        job: Option<String>,
        database: Option<WorldId>,
        names: Option<u64>,
    }
}

impl Hitch {
    fn check(hitch: Option<Self>) -> Result<()> {
        let Some(Self { problem, refusal, namespace, job, database, names }) = hitch else {
            return Ok(());
        };
        Err(Error::Move(match (problem.0.as_str(), namespace, job, database, names) {
            ("refused", ..) => return Verdict::check(refusal),
            ("newer_release", ..) => return Err(SetupError::NewerSchema.into()),
            ("unknown_namespace", Some(namespace), ..) => MoveError::UnknownNamespace(namespace),
            ("in_use", Some(namespace), ..) => MoveError::InUse(namespace),
            ("unfinished_job", Some(namespace), Some(job), ..) => {
                MoveError::UnfinishedJob { namespace, job }
            }
            ("other_move", Some(namespace), _, Some(database), _) => {
                MoveError::OtherMove { database, namespace }
            }
            ("not_moving", ..) => MoveError::NotMoving,
            ("incomplete", ..) => MoveError::Incomplete,
            ("other_target", ..) => MoveError::OtherTarget,
            ("too_late", ..) => MoveError::TooLate,
            ("other_count", .., Some(names)) => MoveError::OtherCount(names),
            _ => return Err(Error::UnexpectedReply(problem.0)),
        }))
    }
}

record! {
    /// A row of a step that has results.
    struct Stepped<T> {
        hitch: Option<Hitch>,
        value: Option<T>,
    }
}

impl Work<'_> {
    /// For a step that has no result.
    pub(super) async fn act<C: Driver<D>, D>(self, conn: &mut C, routine: Routine) -> Result<()> {
        self.step(conn, &routine, |call| call.row(Hitch::check)).await
    }

    pub(super) async fn list<T: Decode, C: Driver<D>, D>(
        self,
        conn: &mut C,
        routine: Routine,
    ) -> Result<Vec<T>> {
        let values = |rows: Vec<Stepped<T>>| {
            let value = |row: Stepped<T>| Hitch::check(row.hitch).map(|()| row.value).transpose();
            rows.into_iter().filter_map(value).collect()
        };
        self.step(conn, &routine, move |call| call.rows(values)).await
    }

    pub(super) async fn get<T: Decode, C: Driver<D>, D>(
        self,
        conn: &mut C,
        routine: Routine,
    ) -> Result<T> {
        T::required(self.list(conn, routine).await?.pop(), "its result")
    }
}
