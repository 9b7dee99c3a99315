//! Bringing existing names in: a host's table, a world merge, or new key options.
//!
//! All three are one job. **Plan** finds the collisions and changes no claim. The host **reviews**
//! the plan, ranks the rivals and overrides what it likes. **Apply** gives everyone a name, in
//! batches that can be resumed and repeated.
//!
//! ```
//! # include!("../../tests/support/doctest.rs");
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
mod merge;
mod report;
mod staging;
mod tables;

use std::fmt;
use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;

pub use self::drift::{Difference, Drift, drift};
use self::merge::Source;
pub use self::report::{Decision, Entry, Fate, Finding, Origin, RowPosition, Summary};
pub use self::staging::Row;
use self::staging::Stager;
use self::tables::imports;
use crate::db;
use crate::db::{Call, Fields, Op, Reply, Statement, Trace, Wanted, blocking, call};
use crate::registry::PgNameRegistry;
use crate::retry::giving_way;
use crate::types::{Error, Field, InvalidInput, Namespace, Outcome, Owner, Result, Rules};
pub use crate::types::{ImportError, Stage};

const DEFAULT_BATCH_SIZE: i32 = 5_000;
const MAX_BATCH_SIZE: usize = 100_000;

/// How long a step waits for the writers in flight at first. PostgreSQL looks for a deadlock after a
/// second, and might end it at a player's cost.
const FIRST_WAIT: Duration = Duration::from_millis(750);

/// Statistics from a near-empty table do more harm than none.
const ROWS_WORTH_ANALYSING: u64 = 10_000;

/// How far [`Import::apply`] has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows that are done with, counting earlier attempts.
    pub done: u64,
    /// All the rows that the plan brings in.
    pub total: u64,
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
    batch_size: i32,
}

impl<'a> Import<'a> {
    /// A job into `target`, whose class's policy makes the keys.
    ///
    /// # Errors
    ///
    /// The job's name is no valid id.
    pub fn new(
        names: &PgNameRegistry,
        target: &Namespace,
        job: &str,
    ) -> Result<Self, InvalidInput> {
        names.rulebook.admit([target])?;
        Ok(Self {
            rules: names.rules(target).clone(),
            target: target.clone(),
            label: Field::Job.text(job)?.to_owned(),
            sources: Vec::new(),
            batch_size: DEFAULT_BATCH_SIZE,
        })
    }

    /// Makes this a merge of `source` into the target, with its deleted owners and its holds. Call
    /// it once for each source. `map_id` gives an owner's id in the target, the same each time.
    ///
    /// To change key options, merge into a new namespace whose class has them.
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

    /// How many rows a batch applies; 5,000 by default. Writers in the target wait while one runs.
    ///
    /// # Errors
    ///
    /// The size is not from 1 to 100,000.
    pub fn with_batch_size(mut self, size: usize) -> Result<Self, InvalidInput> {
        self.batch_size = Field::Limit.count(size, MAX_BATCH_SIZE)?;
        Ok(self)
    }

    /// Plans the import of the host's rows. It streams them, so read them on another connection.
    ///
    /// Planning again starts afresh and forgets decisions. Once the job is being applied, or is
    /// done, this reads nothing and returns its summary, so a whole script can be run again.
    ///
    /// In a namespace with no owners yet, naming is paused from now until the job is done or
    /// abandoned.
    ///
    /// # Errors
    ///
    /// The stream's first error, after which the job cannot be applied until it is planned again;
    /// [`ImportError`]. A bad row is reported, and is no error.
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

    /// Plans a merge, as [`plan_rows`](Self::plan_rows) does an import. The sources stay live until
    /// [`apply`](Self::apply), which catches up with what has changed in them.
    ///
    /// The target's owners keep their names unless [`rank`](Self::rank) or
    /// [`decide`](Self::decide) says otherwise; among the sources, the one given first does.
    ///
    /// # Errors
    ///
    /// [`ImportError`], or the error of `map_id`.
    pub fn plan_merge(&self, conn: &mut PgConnection) -> Result<Summary> {
        if self.sources.is_empty() {
            return Err(ImportError::OtherSources.into());
        }
        self.plan(conn, |conn, stager| {
            self.sources.iter().try_for_each(|source| source.stage_all(conn, stager))
        })
    }

    fn plan<E: From<Error>>(
        &self,
        conn: &mut PgConnection,
        stage: impl FnOnce(&mut PgConnection, &mut Stager<'_>) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let open = call!(import_open(
            &self.target,
            self.label.as_str(),
            self.rules.key_scheme(),
            self.source_names()
        ));
        let opened = self.step_outcome(conn, &open)?;
        let is_new = opened.is_applied();
        let fields = opened.into_inner();
        let job = fields.text()?;
        if is_new {
            let mut stager = Stager::new(&self.rules, &self.target, job, 0);
            if let Ok([_, "paused"]) = fields.texts() {
                stager = stager.unguarded();
            }
            stage(conn, &mut stager)?;
            stager.flush(conn)?;
            refresh_statistics(
                conn,
                "name_registry.import_rows",
                stager.last_position().unsigned_abs(),
            )?;
            self.step(conn, &call!(import_analyse(&self.target, job)))?;
        }
        Ok(self.summary_of(conn, job)?)
    }

    /// Carries the plan out, and calls `on_progress` after each batch. If it is interrupted, call it
    /// again; when the job is done, that changes nothing.
    ///
    /// Lookups go on throughout. Naming is refused as [`Paused`](crate::Refusal::Paused) in a
    /// namespace's first import and in a merge's sources, whose writers in flight are waited for.
    /// In a live target, writers queue behind one batch at a time, and the names that are still to
    /// come are refused as taken. An owner that took another name after the plan is never
    /// overwritten, and is reported as [`Finding::ChangedSincePlan`].
    ///
    /// Afterwards a source answers only for its history, and its outbox has a
    /// [`MovedOut`](crate::ChangeKind::MovedOut) for each owner that had a name there.
    ///
    /// # Errors
    ///
    /// [`ImportError::IdClashes`]; [`Pending`](crate::Refusal::Pending) while a source has a
    /// prepared claim; [`LockTimeout`](Error::LockTimeout) when a transaction stayed in the way of
    /// eight attempts at one step.
    pub fn apply(
        &self,
        conn: &mut PgConnection,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Summary> {
        let job = &*self.job(conn)?;
        let begin =
            call!(import_begin(&self.target, job, self.rules.key_scheme(), self.source_names()));
        let started = self.step(conn, &begin)?;
        match Stage::from_label(started.text()?)? {
            Stage::Done => {
                return self.see_off(conn, job).and_then(|()| self.summary_of(conn, job));
            }
            Stage::Planned => {
                let [last_planned, last_staged] = started.numbers()?;
                self.catch_up(conn, job, last_planned, last_staged)?;
                self.carry_holds(conn, job)?;
            }
            _ => {}
        }
        self.sources.iter().try_for_each(|source| source.carry_requests(conn, self, job))?;

        let stem = Wanted::Placeholder(self.rules.placeholder_stem()?);
        let total = loop {
            let batch =
                self.step(conn, &call!(import_batch(&self.target, job, self.batch_size, &stem)))?;
            let [done, total, positions_left] = batch.numbers()?;
            on_progress(Progress { done, total });
            if positions_left == 0 {
                break total;
            }
        };

        self.carry_holds(conn, job)?;
        refresh_statistics(conn, "name_registry.owners, name_registry.changes", total)?;
        self.step(conn, &call!(import_finish(&self.target, job)))?;
        self.see_off(conn, job)?;
        self.summary_of(conn, job)
    }

    /// Tells the sources' followers where their owners have gone.
    fn see_off(&self, conn: &mut PgConnection, job: &str) -> Result<()> {
        let (mut cursor, limit) = ([String::new(), String::new()], self.slow_batch_size());
        loop {
            let [source, after] = cursor.each_ref().map(String::as_str);
            let call = call!(import_departures(&self.target, job, source, after, limit));
            let batch = self.step(conn, &call)?;
            if batch.text_list().next().is_none() {
                return Ok(());
            }
            cursor = batch.texts()?.map(str::to_owned);
        }
    }

    /// Stages what has changed in the sources, now that they are paused.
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
        if has_changed {
            self.step(conn, &call!(import_analyse(&self.target, job)))?;
        }
        Ok(())
    }

    /// Before the first batch this copies the holds, and after the last it links them to their owners.
    fn carry_holds(&self, conn: &mut PgConnection, job: &str) -> Result<()> {
        self.sources.iter().try_for_each(|source| source.carry_holds(conn, self, job))
    }

    /// Gives up an unfinished job: lifts its pauses at once, then deletes its plan. If that is
    /// interrupted, call it again.
    ///
    /// Rows of the host's that were imported stay. A merge is undone, because its sources are the
    /// truth again: the owners that it had copied leave the target, unless they have been used there,
    /// and incumbents get back the names that they lost to them.
    ///
    /// # Errors
    ///
    /// [`ImportError`] when the job is unknown or done.
    pub fn abandon(&self, conn: &mut PgConnection) -> Result<()> {
        let job = &*self.job(conn)?;
        let (mut source, mut after) = (0_i64, String::new());
        loop {
            let next = self.step(
                conn,
                &call!(import_abandon(
                    &self.target,
                    job,
                    source,
                    after.as_str(),
                    self.slow_batch_size()
                )),
            )?;
            let Some(next_source) = next.number_list().next() else { return Ok(()) };
            (source, after) = (next_source, next.text()?.to_owned());
        }
    }

    /// Deletes a finished job and its report, which are otherwise kept for good.
    ///
    /// # Errors
    ///
    /// [`ImportError`] when the job is unknown or unfinished.
    pub fn delete_report(&self, conn: &mut PgConnection) -> Result<()> {
        let job = &*self.job(conn)?;
        // `apply` may have been interrupted at the very end, and cannot be called after this.
        self.see_off(conn, job)?;
        self.step(conn, &call!(import_delete(&self.target, job))).map(drop)
    }

    /// The id of the job's present plan.
    fn job(&self, conn: &mut PgConnection) -> Result<String> {
        let is_this_job = imports::namespace
            .eq(self.target.to_string())
            .and(imports::label.eq(self.label.clone()));
        let op = Op::query(imports::table.filter(is_this_job).select(imports::job), |mut jobs| {
            jobs.pop().ok_or(ImportError::UnknownJob.into())
        });
        ask::<String, _>(conn, &self.target, op)
    }

    /// For a step that takes its rows one by one, which is some ten times as slow.
    fn slow_batch_size(&self) -> i32 {
        self.batch_size / 10 + 1
    }

    fn source_names(&self) -> Vec<String> {
        self.sources.iter().map(|source| source.namespace.to_string()).collect()
    }

    fn step(&self, conn: &mut PgConnection, call: &Call) -> Result<Fields> {
        self.step_outcome(conn, call).map(Outcome::into_inner)
    }

    /// Each step commits by itself, which makes a pause visible and a job resumable, and must see
    /// what the writers that it waited for did, whatever the connection's own isolation level is.
    fn step_outcome(&self, conn: &mut PgConnection, call: &Call) -> Result<Outcome<Fields>> {
        if blocking::nesting(conn)?.is_in_transaction() {
            return Err(Error::InTransaction);
        }
        let reply = giving_way(|attempt| {
            // Players queue behind a step that waits, and must have time left when it has run.
            let wait_limit = (FIRST_WAIT * attempt).min(self.rules.wait_limit / 2);
            let op = call.clone().within(wait_limit).decode(Ok::<Reply, _>);
            read_committed(conn, |conn| ask(conn, &self.target, op))
        });
        reply?.into_outcome(Ok)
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

fn read_committed<T>(
    conn: &mut PgConnection,
    work: impl FnOnce(&mut PgConnection) -> Result<T>,
) -> Result<T> {
    conn.build_transaction().read_committed().run(work)
}

fn ask<R: db::Row, T>(conn: &mut PgConnection, namespace: &Namespace, op: Op<R, T>) -> Result<T>
where
    Statement<R::Sql>: diesel::query_dsl::LoadQuery<'static, PgConnection, R>,
{
    blocking::run(conn, &Trace::new("import", Some(namespace)), Ok(op))
}
