//! Taking a namespace out of a database: after its move, or to start it afresh.

use super::step::ROWS_PER_PAGE;
use crate::db::{Driver, call};
use crate::registry::{Rulebook, both_ways};
use crate::revision::REVISION;
use crate::steps::Work;
use crate::types::{Namespace, Progress, Result};

/// Each owner takes several statements.
const OWNERS_UNTIED_AT_ONCE: i32 = 500;

/// How many current names the namespace to [`wipe`](crate::PgNameRegistry::wipe) has, as its
/// [`audit`](crate::PgNameRegistry::audit) shows.
///
/// Let a person look at the number and enter it. The number stops a wipe that is aimed at the wrong world or the wrong
/// database, or that is run again after the launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExpectedNames(pub u64);

both_ways! {
    methods
    /// Deletes everything that the registry has for a namespace, and for the namespaces that were merged into it, so
    /// that its scope and its ids can be used again. This cannot be undone.
    ///
    /// It works in batches that each commit by themselves, and the namespace is paused meanwhile. If it is
    /// interrupted, call it again. Afterwards its consumers must subscribe anew, and a reader that keeps its own
    /// position gets [`OutboxGap`](crate::Error::OutboxGap).
    ///
    /// It also deletes what a move has left behind in either database, when the other database can no longer end that
    /// move. Never wipe the target's copy once you have called [`finish_move`](Self::finish_move) for it.
    ///
    /// # Errors
    ///
    /// [`MoveError::OtherCount`](crate::worlds::MoveError::OtherCount) unless it has as many names as
    /// expected; [`MoveError::UnfinishedJob`](crate::worlds::MoveError::UnfinishedJob);
    /// [`Pending`](crate::Refusal::Pending) while it has a prepared claim; [`Paused`](crate::Refusal::Paused)
    /// while it is leaving; [`Merged`](crate::Error::Merged), since its history belongs to the other namespace.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, beta, account| {
    /// use name_registry::worlds::ExpectedNames;
    ///
    /// assert!(names.wipe(conn, beta, ExpectedNames(4_210), |_| {}).is_err());
    /// names.wipe(conn, beta, ExpectedNames(1), |_| {})?;
    /// assert!(names.check(conn, beta, "Arin")?.is_available());
    /// # Ok(()) }) }
    /// ```
    blocking: pub fn wipe<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        expected: ExpectedNames,
        on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        crate::db::block_on(wipe(&self.rulebook, conn, namespace, expected, on_progress))
    }
    async: pub async fn wipe<C: crate::driver::AsyncConnection<D>, D>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        expected: ExpectedNames,
        on_progress: impl FnMut(Progress),
    ) -> Result<()> {
        wipe(&self.rulebook, conn, namespace, expected, on_progress).await
    }
}

async fn wipe<C: Driver<D>, D>(
    rulebook: &Rulebook,
    conn: &mut C,
    namespace: &Namespace,
    ExpectedNames(names): ExpectedNames,
    on_progress: impl FnMut(Progress),
) -> Result<()> {
    rulebook.admit([namespace])?;
    let rules = rulebook.rules(namespace);
    let work = Work { operation: "wipe", namespace, wait_limit: rules.wait_limit };
    let begin = call!(wipe_begin(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        names = i64::try_from(names).unwrap_or(i64::MAX),
        revision = REVISION,
    ));
    for member in work.list::<Namespace, _, _>(conn, begin).await? {
        untie(work, conn, &member).await?;
    }
    clear(work, conn, namespace, on_progress).await
}

/// Gives passports to the owners that have also been in other namespaces, so that their ids stay linked without this
/// namespace.
pub(super) async fn untie<C: Driver<D>, D>(
    work: Work<'_>,
    conn: &mut C,
    namespace: &Namespace,
) -> Result<()> {
    let mut next = Some(String::new());
    while let Some(after) = next {
        let page = call!(move_untie(
            namespace = namespace,
            after = after.as_str(),
            limit = OWNERS_UNTIED_AT_ONCE
        ));
        next = work.get(conn, page).await?;
    }
    Ok(())
}

/// Deletes the rows of a namespace, but only if an earlier step has marked the namespace for clearing.
pub(super) async fn clear<C: Driver<D>, D>(
    work: Work<'_>,
    conn: &mut C,
    namespace: &Namespace,
    mut on_progress: impl FnMut(Progress),
) -> Result<()> {
    let total = work.get(conn, call!(clearing_size(namespace = namespace))).await?;
    let (page, mut done) = (call!(clear_page(namespace = namespace, limit = 4 * ROWS_PER_PAGE)), 0);
    while let Some(deleted) = work.get::<Option<u64>, _, _>(conn, page.clone()).await? {
        done += deleted;
        on_progress(Progress { done, total });
    }
    Ok(())
}
