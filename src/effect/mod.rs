//! Work that must happen once for each change, although the outbox may deliver a change twice.

use crate::db::{Driver, KeptPositions, Op, Reply, Trace, call, commit_or_fail, run};
use crate::outbox::Event;
use crate::registry::both_ways;
use crate::types::{DEFAULT_WAIT_LIMIT, Error, Field, Outcome, Result};

both_ways! {
    /// Runs `work` once for each pair of an effect's name and an event. If that was already done, it returns `None`. A
    /// concurrent duplicate waits for the first call to commit or roll back.
    ///
    /// The registry stores a mark that the work is done, in the same transaction as the work. So this covers only work
    /// in that database, which must have the registry's schema. The mark is kept for as long as the change is kept.
    ///
    /// # Errors
    ///
    /// The error of `work`, which leaves no mark; an effect's name that is not a valid id; or
    /// [`OutboxGap`](Error::OutboxGap) if retention has dropped the event, and so any mark of it.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::{effect, outbox::Position};
    ///
    /// let event = &names.read_events(conn, world, Position::START, 1)?[0];
    /// let give_gift = |conn: &mut PgConnection| Ok::<_, Error>("given");
    ///
    /// assert_eq!(effect::once(conn, "welcome-gift", event, give_gift)?, Some("given"));
    /// assert_eq!(effect::once(conn, "welcome-gift", event, give_gift)?, None);
    /// # Ok(()) }) }
    /// ```
    blocking: pub fn once<C, T, E>(
        conn: &mut C,
        effect: &str,
        event: &Event,
        work: impl FnOnce(&mut C) -> Result<T, E>,
    ) -> Result<Option<T>, E>
    where
        C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
        E: From<Error> + From<diesel::result::Error>,
    {
        crate::db::block_on(mark_and_do(conn, effect, event, async |conn: &mut C| work(conn)))
    }
    async: pub async fn once_async<C, D, T, E>(
        conn: &mut C,
        effect: &str,
        event: &Event,
        work: impl AsyncFnOnce(&mut C::Transaction<'_>) -> Result<T, E>,
    ) -> Result<Option<T>, E>
    where
        C: crate::driver::AsyncConnection<D>,
        E: From<Error> + From<C::Error>,
    {
        mark_and_do(conn, effect, event, work).await
    }
}

async fn mark_and_do<C: Driver<D>, D, T, E: From<Error> + From<C::Error>>(
    conn: &mut C,
    effect: &str,
    event: &Event,
    work: impl AsyncFnOnce(&mut C::Transaction<'_>) -> Result<T, E>,
) -> Result<Option<T>, E> {
    let (trace, mark) = (Trace::new("effect", Some(&event.change.namespace)), mark(effect, event));
    commit_or_fail(conn, async move |conn| match run(conn, trace, mark).await? {
        Outcome::Applied(()) => work(conn).await.map(Some),
        Outcome::Replayed(()) => Ok(None),
    })
    .await
}

fn mark(effect: &str, event: &Event) -> Result<Op<Outcome<()>>> {
    let call = call!(mark_effect(
        namespace = &event.change.namespace,
        position = i64::from(event.position),
        effect = Field::Effect.text(effect)?,
    ));
    Ok(call.within(DEFAULT_WAIT_LIMIT).row(|reply: Reply<Option<KeptPositions>>| {
        match reply.into_outcome()? {
            Outcome::Applied(Some(kept)) => Err(kept.into_gap()),
            outcome => Ok(outcome.map(drop)),
        }
    }))
}
