//! Listing the jobs of a namespace.

use chrono::{DateTime, Utc};
use diesel::PgConnection;

use super::step::ask;
use crate::db::{call, record};
use crate::registry::PgNameRegistry;
use crate::types::{Namespace, Result, Stage};

/// An import or a merge, finished or not.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Job {
    /// The namespace that its owners come into.
    pub target: Namespace,
    /// The name that [`Import::new`](super::Import::new) was given.
    pub name: String,
    /// How far it has come.
    pub stage: Stage,
    /// A merge's sources, in the order in which they were given.
    pub sources: Vec<Namespace>,
    /// How many owners it brings in.
    pub total: u64,
    /// How many of those owners are finished.
    pub done: u64,
    /// When the job first paused a namespace, if it has paused any.
    pub paused_at: Option<DateTime<Utc>>,
    /// When it was done. Releases before 0.3 did not record that.
    pub done_at: Option<DateTime<Utc>>,
}

record! {
    /// A merge has a row for each source.
    struct JobRow {
        name: String,
        stage: Stage,
        source: Option<Namespace>,
        total: u64,
        done: u64,
        paused_at: Option<DateTime<Utc>>,
        done_at: Option<DateTime<Utc>>,
    }
}

/// The jobs into a namespace, in the order of their names. Those that were abandoned, or whose reports
/// were deleted, are not listed.
///
/// # Errors
///
/// Only those of the database.
pub fn jobs(
    names: &PgNameRegistry,
    conn: &mut PgConnection,
    target: &Namespace,
) -> Result<Vec<Job>> {
    names.rulebook.admit([target])?;
    let call = call!(list_jobs(namespace = target)).within(names.rules(target).wait_limit);
    let rows: Vec<JobRow> = ask(conn, target, call.rows(Ok))?;
    let gather = |rows: &[JobRow]| {
        let &JobRow { ref name, stage, total, done, paused_at, done_at, .. } = rows.first()?;
        let (target, name) = (target.clone(), name.clone());
        let sources = rows.iter().filter_map(|row| row.source.clone()).collect();
        Some(Job { target, name, stage, sources, total, done, paused_at, done_at })
    };
    Ok(rows.chunk_by(|one, next| one.name == next.name).filter_map(gather).collect())
}
