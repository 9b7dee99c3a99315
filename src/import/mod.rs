//! Bringing existing names in: a host's table, a world merge, or new key options.
//!
//! All three are one kind of job, with three steps. **Plan** finds the collisions and changes no claim. The host
//! **reviews** the plan, ranks the rivals for each name, and overrides any decision. **Apply** gives every owner a
//! name, in batches that can be resumed and repeated.
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
//! # fn main() -> name_registry::Result<()> { doctest(|names, conn, _, account| {
//! use name_registry::import::{Fate, Import, Row};
//!
//! let world = Namespace::new("old-world", "character")?;
//! let import = Import::new(names, &world, "first-import")?;
//!
//! // The higher rank keeps a contested name.
//! let rows = [Row::new("character", 1, "Bob").with_rank(10), Row::new("character", 2, "BOB").with_rank(99)];
//! let plan = import.plan_rows(conn, rows.map(Ok::<_, Error>))?;
//! assert_eq!(plan.losers, 1);
//!
//! import.apply(conn, |progress| println!("{} of {}", progress.done, progress.total))?;
//! let report = import.report(conn, Page::first(100))?;
//! assert_eq!(report[0].fate, Fate::Replace);
//! assert_eq!(names.lookup(conn, &world, "bob")?.unwrap().owner.id(), "2");
//! # Ok(()) }) }
//! ```
//!
//! This needs the `import` feature, because `COPY` needs diesel's own `PgConnection`; a pooled one
//! derefs to it. Call it outside any transaction.

mod drift;
mod holds;
mod jobs;
mod merge;
mod report;
mod staging;
mod step;
mod tables;

use std::fmt;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use sha2::{Digest as _, Sha256};

pub use self::drift::{Difference, Drift, drift};
pub use self::jobs::{Job, jobs};
use self::merge::Source;
pub use self::report::{Decision, Entry, Fate, Finding, Origin, RowPosition, Summary};
pub use self::staging::Row;
use self::staging::Stager;
use crate::db::{Arg, Routine, Value, call, composite, record, stems};
use crate::registry::PgNameRegistry;
use crate::types::{Error, Field, InvalidInput, Namespace, Owner, Result, Rules};
pub use crate::types::{ImportError, Progress, Stage};

const DEFAULT_BATCH_SIZE: i32 = 5_000;
const MAX_BATCH_SIZE: usize = 100_000;

/// Statistics from a nearly empty table are worse than no statistics.
const ROWS_WORTH_ANALYSING: u64 = 10_000;

record! {
    struct Opened {
        job: String,
        is_new: bool,
        pauses_target: bool,
    }
}
record! {
    struct Begun {
        stage: Stage,
        last_planned: i64,
        last_staged: i64,
    }
}
record! {
    struct Batch {
        done: u64,
        total: u64,
        is_last: bool,
    }
}
record! {
    #[derive(Default)]
    struct SourceCursor {
        source: String,
        after: String,
    }
}

/// A named job that brings owners into one namespace.
///
/// Its state is in the database, so another process can review or resume it by building the same
/// value. A namespace has one unfinished job at a time.
#[must_use]
pub struct Import<'a> {
    rules: Rules,
    target: Namespace,
    label: String,
    sources: Vec<Source<'a>>,
    input_digest: Option<Vec<u8>>,
    batch_size: i32,
}

impl<'a> Import<'a> {
    /// A job into `target`. The policy of the target's class makes the keys.
    ///
    /// # Errors
    ///
    /// The job's name is not a valid id.
    pub fn new(
        names: &PgNameRegistry,
        target: &Namespace,
        job: &str,
    ) -> Result<Self, InvalidInput> {
        names.rulebook.admit([target])?;
        Ok(Self {
            rules: names.rulebook.of_all_kinds(target).clone(),
            target: target.clone(),
            label: Field::Job.text(job)?.to_owned(),
            sources: Vec::new(),
            input_digest: None,
            batch_size: DEFAULT_BATCH_SIZE,
        })
    }

    /// Makes this a merge of `source` into the target, with its deleted owners and its holds. Call it once for each
    /// source. `map_id` gives an owner's id in the target, and must give the same id each time.
    ///
    /// To change key options, merge into a new namespace whose class has the new options.
    ///
    /// # Errors
    ///
    /// The source is the target, or is given twice.
    pub fn merging(
        mut self,
        source: &Namespace,
        map_id: impl Fn(&Owner) -> Result<Owner, InvalidInput> + Send + Sync + 'a,
    ) -> Result<Self, InvalidInput> {
        if *source == self.target || self.sources.iter().any(|known| known.namespace == *source) {
            return Err(InvalidInput::SameNamespace);
        }
        self.sources.push(Source { namespace: source.clone(), map_id: Box::new(map_id) });
        Ok(self)
    }

    /// Says where the rows come from, for example with the text of your query. Once the job is being applied, planning
    /// it with another input is [`ImportError::OtherInput`]. Without this, a second import that reuses a job's name
    /// looks like the same script being run again, and imports nothing. Only a digest of the description is stored.
    pub fn with_input(mut self, description: &str) -> Self {
        self.input_digest = Some(Sha256::digest(description).to_vec());
        self
    }

    /// How many rows a batch applies. The default is 5,000. Writers in the target wait while a batch runs.
    ///
    /// # Errors
    ///
    /// The size is not from 1 to 100,000.
    pub fn with_batch_size(mut self, size: usize) -> Result<Self, InvalidInput> {
        self.batch_size = Field::Limit.count(size, MAX_BATCH_SIZE)?;
        Ok(self)
    }

    /// Plans the import of the host's rows. The rows are streamed, so read them on another connection.
    ///
    /// Planning again starts from the beginning and forgets the host's decisions. Once the job is being applied, or is
    /// done, this reads nothing and returns the job's summary, so a whole script can be run again.
    ///
    /// If the namespace has no owners yet, it is paused from now until the job is done or abandoned.
    ///
    /// # Errors
    ///
    /// The stream's first error, after which the job cannot be applied until it is planned again; [`ImportError`]. A
    /// bad row goes into the report, and is not an error.
    pub fn plan_rows<E: From<Error>>(
        &self,
        conn: &mut PgConnection,
        rows: impl IntoIterator<Item = Result<Row, E>>,
    ) -> Result<Summary, E> {
        if !self.sources.is_empty() {
            return Err(Error::from(ImportError::OtherSources).into());
        }
        self.plan(conn, |conn, stager| stager.push_rows(conn, rows))
    }

    /// Plans a merge, as [`plan_rows`](Self::plan_rows) plans an import. The sources stay live until
    /// [`apply`](Self::apply), which catches up with what has changed in the sources since the plan.
    ///
    /// The target's owners keep their names unless [`rank`](Self::rank) or [`decide`](Self::decide) says otherwise.
    /// Between sources, the owner from the source that was given first keeps the name. A sale, a promise or a proposal
    /// competes like an owner. All of these win against a hold on a name that another owner left.
    ///
    /// # Errors
    ///
    /// [`ImportError`], or the error of `map_id`.
    pub fn plan_merge(&self, conn: &mut PgConnection) -> Result<Summary> {
        if self.sources.is_empty() {
            return Err(ImportError::OtherSources.into());
        }
        self.plan(conn, |conn, stager| {
            self.sources.iter().try_for_each(|source| source.stage_all(conn, self, stager))
        })
    }

    fn plan<E: From<Error>>(
        &self,
        conn: &mut PgConnection,
        stage: impl FnOnce(&mut PgConnection, &mut Stager<'_>) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let open = call!(import_open(
            namespace = &self.target,
            label = self.label.as_str(),
            key_scheme = self.rules.key_scheme(),
            sources = self.source_names(),
            input_digest =
                self.input_digest.clone().map_or(Arg::Label(None), |it| Value::Bytes(it).into()),
        ));
        let opened: Opened = self.step_for(conn, &open)?;
        let job = opened.job.as_str();
        if opened.is_new {
            let mut stager = Stager::new(&self.rules, &self.target, job, 0);
            if opened.pauses_target {
                stager = stager.unguarded();
            }
            stage(conn, &mut stager)?;
            stager.flush(conn)?;
            self.stage_holds(conn, job)?;
            refresh_statistics(
                conn,
                "name_registry.import_rows",
                stager.last_position().unsigned_abs(),
            )?;
            self.step(conn, &call!(import_analyse(namespace = &self.target, job = job)))?;
        }
        Ok(self.summary_of(conn, job)?)
    }

    /// Carries out the plan, and calls `on_progress` after each batch. If it is interrupted, call it again. Calling it
    /// after the job is done changes nothing.
    ///
    /// Lookups work throughout. Writes are refused as [`Paused`](crate::Refusal::Paused) during a namespace's first
    /// import and in a merge's sources. The job first waits for the writes in progress there. In a live target, writers
    /// wait for one batch at a time, and the names that are still to be imported are refused as taken. An owner that
    /// took another name after the plan is never overwritten, and is reported as [`Finding::ChangedSincePlan`].
    ///
    /// Afterwards only the history of a source can be read. Its outbox has a [`MovedOut`](crate::ChangeKind::MovedOut)
    /// for each owner that had a name there.
    ///
    /// # Errors
    ///
    /// [`ImportError::IdClashes`] and [`ImportError::TooFewPlaceholders`], which the summary shows in advance;
    /// [`ImportError::OtherMapping`] when `map_id` is not the one that the plan was made with;
    /// [`Pending`](crate::Refusal::Pending) while a source has a prepared claim; [`LockTimeout`](Error::LockTimeout)
    /// when another transaction blocked eight attempts at one step.
    pub fn apply(
        &self,
        conn: &mut PgConnection,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Summary> {
        let job = &*self.job(conn)?;
        self.sources.iter().try_for_each(|source| source.check_mapping(conn, self, job))?;
        let opening = call!(import_begin(
            namespace = &self.target,
            job = job,
            key_scheme = self.rules.key_scheme(),
            sources = self.source_names(),
            stems = stems(&self.rules)?,
        ));
        let begun: Begun = self.step_for(conn, &opening)?;
        match begun.stage {
            Stage::Done => {
                return self.see_off(conn, job).and_then(|()| self.summary_of(conn, job));
            }
            Stage::Planned => {
                self.catch_up(conn, job, begun.last_planned, begun.last_staged)?;
                self.carry_holds(conn, job)?;
            }
            _ => {}
        }
        let more_requests = call!(import_requests(
            namespace = &self.target,
            job = job,
            limit = self.slow_batch_size()
        ));
        while self.step_for(conn, &more_requests)? {}

        let next_batch = call!(import_batch(
            namespace = &self.target,
            job = job,
            limit = self.batch_size,
            stems = stems(&self.rules)?
        ));
        let total = loop {
            let Batch { done, total, is_last } = self.step_for(conn, &next_batch)?;
            on_progress(Progress { done, total });
            if is_last {
                break total;
            }
        };

        self.carry_holds(conn, job)?;
        refresh_statistics(conn, "name_registry.owners, name_registry.changes", total)?;
        self.step(conn, &call!(import_finish(namespace = &self.target, job = job)))?;
        self.see_off(conn, job)?;
        self.summary_of(conn, job)
    }

    /// Tells the readers of the sources' outboxes where the owners have gone.
    fn see_off(&self, conn: &mut PgConnection, job: &str) -> Result<()> {
        self.go_through_sources(conn, |from| {
            call!(import_departures(
                namespace = &self.target,
                job = job,
                from = from,
                limit = self.slow_batch_size()
            ))
        })
    }

    /// Repeats a step from where it ended, until it has no more to do.
    fn go_through_sources(
        &self,
        conn: &mut PgConnection,
        step: impl Fn(Arg) -> Routine,
    ) -> Result<()> {
        let mut cursor = Some(SourceCursor::default());
        while let Some(SourceCursor { source, after }) = cursor {
            cursor = self.step_for(
                conn,
                &step(composite!(source_cursor(source.as_str(), after.as_str()))),
            )?;
        }
        Ok(())
    }

    /// Stages what has changed in the sources, now that they are paused, and in the target's holds.
    fn catch_up(
        &self,
        conn: &mut PgConnection,
        job: &str,
        last_planned: i64,
        last_staged: i64,
    ) -> Result<()> {
        let mut stager = Stager::new(&self.rules, &self.target, job, last_staged.max(last_planned));
        let mut has_changed = last_staged > last_planned;
        for source in &self.sources {
            has_changed |= source.stage_changes(conn, self, job, &mut stager)?;
        }
        stager.flush(conn)?;
        if self.stage_holds(conn, job)? || has_changed {
            self.step(conn, &call!(import_analyse(namespace = &self.target, job = job)))?;
        }
        Ok(())
    }

    /// Gives up an unfinished job. It ends the job's pauses at once, and then deletes the plan. If it is interrupted,
    /// call it again.
    ///
    /// Rows that were already imported from the host's table stay, and the names of its other rows are free. So do not
    /// abandon a first import once the game's servers call the registry.
    ///
    /// A merge is undone, because its sources count again. The owners that it had copied leave the target, unless they
    /// have been used there. Owners of the target get back the names that they lost to those copies.
    ///
    /// # Errors
    ///
    /// [`ImportError`] when the job is unknown or done.
    pub fn abandon(&self, conn: &mut PgConnection) -> Result<()> {
        let job = &*self.job(conn)?;
        self.go_through_sources(conn, |from| {
            call!(import_abandon(
                namespace = &self.target,
                job = job,
                from = from,
                limit = self.slow_batch_size()
            ))
        })?;
        self.step(conn, &call!(import_reinstate(namespace = &self.target, job = job)))?;
        self.step(conn, &call!(import_forget(namespace = &self.target, job = job)))
    }

    /// Deletes a finished job and its report, which are otherwise kept permanently.
    ///
    /// # Errors
    ///
    /// [`ImportError`] when the job is unknown or unfinished.
    pub fn delete_report(&self, conn: &mut PgConnection) -> Result<()> {
        let job = &*self.job(conn)?;
        // `apply` may have been interrupted in its last step, and cannot be called again once the job is deleted.
        self.see_off(conn, job)?;
        self.step(conn, &call!(import_delete(namespace = &self.target, job = job)))
    }

    /// The id of the job's present plan.
    fn job(&self, conn: &mut PgConnection) -> Result<String> {
        let find = call!(import_job(namespace = &self.target, label = self.label.as_str()));
        self.read(conn, find)?.pop().ok_or(ImportError::UnknownJob.into())
    }

    /// The batch size for a step that handles its rows one by one, which is about ten times as slow.
    fn slow_batch_size(&self) -> i32 {
        self.batch_size / 10 + 1
    }

    fn source_names(&self) -> Vec<String> {
        self.sources.iter().map(|source| source.namespace.to_string()).collect()
    }
}

impl fmt::Debug for Import<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Import")
            .field("target", &self.target)
            .field("job", &self.label)
            .field("sources", &self.source_names())
            .finish_non_exhaustive()
    }
}

fn refresh_statistics(conn: &mut PgConnection, tables: &str, rows_added: u64) -> Result<()> {
    if rows_added >= ROWS_WORTH_ANALYSING {
        conn.batch_execute(&format!("ANALYZE {tables}"))?;
    }
    Ok(())
}
