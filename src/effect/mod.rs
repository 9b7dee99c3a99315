//! Work that must happen once for each change, though the outbox may deliver it twice.

use diesel::connection::LoadConnection;
use diesel::pg::Pg;
use diesel::result::Error as DieselError;

use crate::db::{KeptPositions, Op, Reply, Trace, blocking, call};
use crate::outbox::Event;
use crate::types::{DEFAULT_WAIT_LIMIT, Error, Field, Outcome, Result};

/// Runs `work` unless the effect of this name has been done for this event, and returns `None` if
/// it has. A concurrent duplicate waits for the first to commit or roll back.
///
/// The mark and the work share a transaction, so this covers only work in that database, which
/// must have the registry's schema. The mark is kept for as long as the change is.
///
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
///
/// # Errors
///
/// The error of `work`, which leaves no mark; a name that is no valid id; or
/// [`OutboxGap`](Error::OutboxGap) when retention has dropped the event and any mark with it.
pub fn once<C, T, E>(
    conn: &mut C,
    effect: &str,
    event: &Event,
    work: impl FnOnce(&mut C) -> Result<T, E>,
) -> Result<Option<T>, E>
where
    C: LoadConnection<Backend = Pg>,
    E: From<Error> + From<DieselError>,
{
    conn.transaction(|conn| {
        let trace = Trace::new("effect", Some(&event.change.namespace));
        match blocking::run(conn, &trace, mark(effect, event))? {
            Outcome::Applied(()) => work(conn).map(Some),
            Outcome::Replayed(()) => Ok(None),
        }
    })
}

/// [`once`] on a `diesel-async` connection.
///
/// # Errors
///
/// The same.
#[cfg(feature = "async")]
pub async fn once_async<C, T, E>(
    conn: &mut C,
    effect: &str,
    event: &Event,
    work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
) -> Result<Option<T>, E>
where
    C: diesel_async::AsyncConnection<Backend = Pg>,
    E: From<Error> + From<DieselError>,
{
    use crate::db::asynchronous::{run, transaction};

    let (trace, mark) = (Trace::new("effect", Some(&event.change.namespace)), mark(effect, event));
    transaction(conn, None, async move |conn: &mut C| match run(conn, &trace, mark).await? {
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
