//! Running one step of a job, and the reasons why a step can stop.

use diesel::PgConnection;

use super::{Import, ImportError, Stage};
use crate::db::{Call, Decode, Label, Op, Routine, Trace, Verdict, block_on, labels, record, run};
use crate::steps::Work;
use crate::types::{Error, Namespace, Result};

labels! {
    Stage {
        "staging" => Staging,
        "planned" => Planned,
        "applying" => Applying,
        "done" => Done,
        "abandoning" => Abandoning,
    }
}

record! {
    struct Stop {
        snag: Label,
        refusal: Option<Verdict>,
        stage: Option<Stage>,
        namespace: Option<Namespace>,
        label: Option<String>,
        clashes: Option<u64>,
        lacking: Option<u64>,
    }
}

impl Stop {
    fn check(stop: Option<Self>) -> Result<()> {
        let Some(Self { snag, refusal, stage, namespace, label, clashes, lacking }) = stop else {
            return Ok(());
        };
        let namespace = Namespace::required(namespace, "a namespace");
        Err(Error::Import(match snag.0.as_str() {
            "refused" => return Verdict::check(refusal),
            "unknown_job" => ImportError::UnknownJob,
            "wrong_stage" => ImportError::WrongStage(Stage::required(stage, "a stage")?),
            "other_job" => ImportError::OtherJob {
                namespace: namespace?,
                job: String::required(label, "a label")?,
            },
            "other_sources" => ImportError::OtherSources,
            "other_input" => ImportError::OtherInput,
            "unknown_source" => ImportError::UnknownSource(namespace?),
            "id_clashes" => ImportError::IdClashes(u64::required(clashes, "a count")?),
            "too_few_placeholders" => {
                ImportError::TooFewPlaceholders(u64::required(lacking, "a count")?)
            }
            "impossible_decision" => ImportError::ImpossibleDecision,
            _ => return Err(Error::UnexpectedReply(snag.0)),
        }))
    }
}

record! {
    /// A row of a step that has results.
    struct Stepped<T> {
        stop: Option<Stop>,
        value: Option<T>,
    }
}

impl Import<'_> {
    /// For a step that has no result.
    pub(super) fn step(&self, conn: &mut PgConnection, routine: &Routine) -> Result<()> {
        self.run_step(conn, routine, |call| call.row(|stop| committing(Stop::check(stop))))?
    }

    pub(super) fn step_for<T: Decode>(
        &self,
        conn: &mut PgConnection,
        routine: &Routine,
    ) -> Result<T> {
        T::required(self.step_for_all(conn, routine)?.pop(), "its result")
    }

    pub(super) fn step_for_all<T: Decode>(
        &self,
        conn: &mut PgConnection,
        routine: &Routine,
    ) -> Result<Vec<T>> {
        self.run_step(conn, routine, |call| {
            call.rows(|rows: Vec<Stepped<T>>| {
                let value = |row: Stepped<T>| Stop::check(row.stop).map(|()| row.value).transpose();
                committing(rows.into_iter().filter_map(value).collect())
            })
        })?
    }

    fn run_step<T>(
        &self,
        conn: &mut PgConnection,
        routine: &Routine,
        op: impl Fn(Call) -> Op<T> + Copy,
    ) -> Result<T> {
        let work = Work {
            operation: "import",
            namespace: &self.target,
            wait_limit: self.rules.wait_limit,
        };
        block_on(work.step(conn, routine, op))
    }

    /// For a routine that only reads.
    pub(super) fn read<T: Decode>(
        &self,
        conn: &mut PgConnection,
        routine: Routine,
    ) -> Result<Vec<T>> {
        ask(conn, &self.target, routine.within(self.rules.wait_limit).rows(Ok))
    }
}

/// A step that stops may have deleted stale rows, so its transaction must commit although the result is an error.
fn committing<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(stop @ Error::Import(_)) => Ok(Err(stop)),
        other => other.map(Ok),
    }
}

pub(super) fn read_committed<T>(
    conn: &mut PgConnection,
    work: impl FnOnce(&mut PgConnection) -> Result<T>,
) -> Result<T> {
    conn.build_transaction().read_committed().run(work)
}

pub(super) fn ask<T>(conn: &mut PgConnection, namespace: &Namespace, op: Op<T>) -> Result<T> {
    block_on(run(conn, Trace::new("import", Some(namespace)), Ok(op)))
}
