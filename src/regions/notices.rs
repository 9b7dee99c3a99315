//! Telling worlds of the changes that the authority has made by itself.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Ballot, give_verdict, withdraw};
use crate::db::{Driver, Op, Reply, Trace, call, record, run};
use crate::registry::{Rulebook, both_ways, operations};
use crate::types::{Change, MAX_LIST_LENGTH, Namespace, Outcome, Result, Rules};

/// A change of name that the owner's world has yet to follow.
///
/// In a namespace that has had a [`prepare`](crate::PgNameRegistry::prepare), every change of name that no world has
/// admitted makes a notice. That is a staff rename, a sale, a swap, an approval, or a name that is reclaimed or lost in
/// an import. Until the world has heeded the notice, the old name and the owner's writes are
/// [`Pending`](crate::Refusal::Pending).
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Notice {
    /// The change's owner must now show the new [`name`](Change::name).
    pub change: Change,
    generation: Uuid,
}

record! { Notice { change, generation } }

/// Proof that a world has heeded a notice. It is valid only once the world's transaction has committed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use = "return it to `notify_worlds`"]
pub struct Receipt(Uuid);

/// What one call of [`notify_worlds`](crate::PgNameRegistry::notify_worlds) did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Notified<E> {
    /// How many notices their worlds have heeded. Those notices no longer keep the old names unavailable.
    pub heeded: usize,
    /// Notices whose world gave no receipt, with the error.
    pub waiting: Vec<(Notice, E)>,
}

operations! {
    /// Call this in the owner's world, inside the transaction that stores the notice's name. Store the name only if the
    /// outcome is `Applied`. Otherwise a slow worker could bring back a name that now belongs to another owner.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn heed(&self, notice: &Notice) -> Outcome<Receipt> {
        in &notice.change.namespace => heed(self.rules(&notice.change.namespace), notice)
    }
}

fn heed(rules: &Rules, notice: &Notice) -> Op<Outcome<Receipt>> {
    let receipt = Receipt(notice.generation);
    let call =
        give_verdict(rules, Ballot::Global(&notice.change.namespace), notice.generation, true);
    call.row(|reply: Reply<bool>| Ok(reply.into_outcome()?.map(|_| receipt)))
}

both_ways! {
    methods
    /// At the authority: hands out every [`Notice`] of a namespace, in an order in which no two worlds ever show the
    /// same name. Run it after a call that makes a notice, and whenever you run [`reconcile`](Self::reconcile).
    ///
    /// `tell_world` must call [`heed`](Self::heed) in the database that the owner lives in, and commit. A world that
    /// fails delays only its own notices, and the notices that wait for names which it still shows.
    ///
    /// # Errors
    ///
    /// Those of the authority's database; [`InTransaction`](crate::Error::InTransaction).
    blocking: pub fn notify_worlds<C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>, E>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        mut tell_world: impl FnMut(Notice) -> Result<Receipt, E>,
    ) -> Result<Notified<E>> {
        let tell_world = |notice| std::future::ready(tell_world(notice));
        crate::db::block_on(notify_worlds(&self.rulebook, conn, namespace, tell_world))
    }
    async: pub async fn notify_worlds<C: crate::driver::AsyncConnection<D>, D, E, Telling>(
        &self,
        conn: &mut C,
        namespace: &Namespace,
        tell_world: impl FnMut(Notice) -> Telling,
    ) -> Result<Notified<E>>
    where
        Telling: Future<Output = Result<Receipt, E>>,
    {
        notify_worlds(&self.rulebook, conn, namespace, tell_world).await
    }
}

async fn notify_worlds<C: Driver<D>, D, E, Telling: Future<Output = Result<Receipt, E>>>(
    rulebook: &Rulebook,
    conn: &mut C,
    namespace: &Namespace,
    mut tell_world: impl FnMut(Notice) -> Telling,
) -> Result<Notified<E>> {
    rulebook.admit([namespace])?;
    let (rules, trace) = (rulebook.rules(namespace), |step| Trace::new(step, Some(namespace)));
    let mut report = Notified { heeded: 0, waiting: Vec::new() };
    let (mut told, mut told_before, mut after) = (HashSet::new(), 0, Uuid::nil());
    loop {
        let due = call!(due_notices(namespace = namespace, after = after, limit = MAX_LIST_LENGTH));
        let due = due.within(rules.wait_limit).rows(Ok).alone();
        let notices: Vec<Notice> = run(conn, trace("due_notices"), Ok(due)).await?;
        after = match notices.last() {
            Some(last) => last.generation,
            None if told.len() == told_before => return Ok(report),
            // The notices that were heeded may have made other notices due, so start again.
            None => {
                told_before = told.len();
                Uuid::nil()
            }
        };

        for notice in notices {
            if !told.insert(notice.generation) {
                continue;
            }
            match tell_world(notice.clone()).await {
                Ok(Receipt(generation)) => {
                    run(conn, trace("withdraw"), Ok(withdraw(rules, namespace, generation)))
                        .await?;
                    report.heeded += 1;
                }
                Err(error) => report.waiting.push((notice, error)),
            }
        }
    }
}
