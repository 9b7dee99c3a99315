//! Settling the claims that a crash left prepared.

use diesel::connection::LoadConnection;
use diesel::pg::Pg;
use uuid::Uuid;

use super::{Prepared, Verdict};
use crate::db::{Op, call};
use crate::registry::{PgNameRegistry, operations};
use crate::types::{Error, MAX_LIST_LENGTH, Namespace, Page, Refusal, Result, Rules, check_limit};

/// What one pass of the reconciler did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reconciled<E> {
    /// Claims that became current names.
    pub confirmed: usize,
    /// Claims that were freed.
    pub withdrawn: usize,
    /// Claims whose world gave no verdict, with the error. They stay closed until it does.
    pub waiting: Vec<(Prepared, E)>,
}

operations! {
    /// At the authority: the prepared claims that are past their grace.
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

/// The loop of `reconcile`, with or without `await`.
macro_rules! reconcile_overdue {
    ($names:ident, $conn:ident, $namespace:ident, $ask_world:ident $(, $wait:tt)?) => {{
        let mut report = Reconciled { confirmed: 0, withdrawn: 0, waiting: Vec::new() };
        let mut last = None;
        loop {
            let page = Page { after: last.as_ref(), limit: MAX_LIST_LENGTH };
            let mut claims = $names.overdue($conn, $namespace, page)$(.$wait)??;
            for prepared in &claims {
                match $ask_world(prepared.clone())$(.$wait)? {
                    Ok(Verdict::Admitted(admission)) => match $names.confirm($conn, &admission)$(.$wait)? {
                        Ok(outcome) => report.confirmed += usize::from(outcome.is_applied()),
                        // Confirmed by its own request meanwhile, and erased since.
                        Err(Error::Refused(Refusal::Erased)) => {}
                        Err(error) => return Err(error),
                    },
                    Ok(Verdict::Revoked(revocation)) => {
                        $names.withdraw($conn, &revocation)$(.$wait)??;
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
    }};
}

impl PgNameRegistry {
    /// At the authority: settles every overdue claim of a namespace. Run it every minute or so, on
    /// any number of servers.
    ///
    /// `ask_world` must call [`revoke`](Self::revoke) on the database that [`Prepared::world`]
    /// names, and on no other. A world that fails holds up only its own claims.
    ///
    /// # Errors
    ///
    /// Those of the authority's database. The claims before the error stay settled.
    pub fn reconcile<C, E>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut ask_world: impl FnMut(Prepared) -> Result<Verdict, E>,
    ) -> Result<Reconciled<E>>
    where
        C: LoadConnection<Backend = Pg>,
    {
        reconcile_overdue!(self, conn, namespace, ask_world)
    }
}

#[cfg(feature = "async")]
impl crate::AsyncPgNameRegistry {
    /// [`reconcile`](PgNameRegistry::reconcile) on a `diesel-async` connection.
    ///
    /// # Errors
    ///
    /// The same.
    pub async fn reconcile<C, E, Asking>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut ask_world: impl FnMut(Prepared) -> Asking,
    ) -> Result<Reconciled<E>>
    where
        C: diesel_async::AsyncConnection<Backend = Pg>,
        Asking: Future<Output = Result<Verdict, E>>,
    {
        reconcile_overdue!(self, conn, namespace, ask_world, await)
    }
}
