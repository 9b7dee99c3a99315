//! Settling the claims that a crash left prepared.

use uuid::Uuid;

use super::{Prepared, Revocation, Verdict, confirm, withdraw};
use crate::db::{Driver, Op, Trace, call, run};
use crate::registry::{Rulebook, both_ways, operations};
use crate::types::{Error, MAX_LIST_LENGTH, Namespace, Page, Refusal, Result, Rules, check_limit};

/// What one pass of the reconciler did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reconciled<E> {
    /// Claims that became current names, and departures whose owners have left.
    pub confirmed: usize,
    /// Claims that were freed.
    pub withdrawn: usize,
    /// Claims whose world gave no verdict, with the error. Their names stay unavailable until the world answers.
    pub waiting: Vec<(Prepared, E)>,
}

operations! {
    /// At the authority: the prepared claims that are past their grace period.
    ///
    /// # Errors
    ///
    /// A page limit out of range.
    fn overdue(&self, namespace: &Namespace, page: Page<&Prepared>) -> Vec<Prepared> {
        in namespace => overdue(self.rules(namespace), namespace, page)
    }
}

fn overdue(
    rules: &Rules,
    namespace: &Namespace,
    page: Page<&Prepared>,
) -> Result<Op<Vec<Prepared>>> {
    let after = page.after.map_or(Uuid::nil(), |last| last.generation);
    let call =
        call!(overdue(namespace = namespace, after = after, limit = check_limit(page.limit)?));
    Ok(call.within(rules.wait_limit).rows(Ok))
}

both_ways! {
    methods
    /// At the authority: settles every overdue claim of a namespace. Run it every minute or so, on
    /// any number of servers.
    ///
    /// `ask_world` must call [`revoke`](Self::revoke) on the database that [`Prepared::world`] names, or on the
    /// database to which the world has [moved](Error::Moved), and on no other database. A world that fails delays only
    /// its own claims.
    ///
    /// It settles [departures](Self::depart) too. The outbox then tells you which owners have left.
    ///
    /// # Errors
    ///
    /// Those of the authority's database. The claims before the error stay settled.
    blocking: pub fn reconcile<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>, E>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut ask_world: impl FnMut(Prepared) -> Result<Verdict, E>,
    ) -> Result<Reconciled<E>> {
        let ask_world = |prepared| std::future::ready(ask_world(prepared));
        crate::db::block_on(reconcile(&self.rulebook, conn, namespace, ask_world))
    }
    async: pub async fn reconcile<C: crate::driver::AsyncConnection<D>, D, E, Asking>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        ask_world: impl FnMut(Prepared) -> Asking,
    ) -> Result<Reconciled<E>>
    where
        Asking: Future<Output = Result<Verdict, E>>,
    {
        reconcile(&self.rulebook, conn, namespace, ask_world).await
    }
}

async fn reconcile<C: Driver<D>, D, E, Asking: Future<Output = Result<Verdict, E>>>(
    rulebook: &Rulebook,
    conn: &mut C,
    namespace: &Namespace,
    mut ask_world: impl FnMut(Prepared) -> Asking,
) -> Result<Reconciled<E>> {
    rulebook.admit([namespace])?;
    let (rules, trace) = (rulebook.rules(namespace), |step| Trace::new(step, Some(namespace)));
    let mut report = Reconciled { confirmed: 0, withdrawn: 0, waiting: Vec::new() };
    let mut last = None;
    loop {
        let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
        let mut claims = run(conn, trace("overdue"), overdue(rules, namespace, page)).await?;
        for prepared in &claims {
            match ask_world(prepared.clone()).await {
                Ok(Verdict::Admitted(admission)) => {
                    match run(conn, trace("confirm"), confirm(rulebook, &admission)).await {
                        Ok(outcome) => report.confirmed += usize::from(outcome.is_applied()),
                        // The claim's own request confirmed it in the meantime, and the owner has been erased since.
                        Err(Error::Refused(Refusal::Erased)) => {}
                        Err(error) => return Err(error),
                    }
                }
                Ok(Verdict::Revoked(Revocation(revoked))) => {
                    let op = withdraw(rules, &revoked.namespace, revoked.generation);
                    run(conn, trace("withdraw"), Ok(op)).await?;
                    report.withdrawn += 1;
                }
                Err(error) => report.waiting.push((prepared.clone(), error)),
            }
        }
        if claims.len() < MAX_LIST_LENGTH {
            return Ok(report);
        }
        last = claims.pop();
    }
}
