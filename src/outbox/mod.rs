//! Every change, delivered to the systems that must follow it.
//!
//! A change is written in the host's transaction, so it is delivered if and only if that commits.
//! Within a namespace, changes arrive in an order that can be replayed: one owner's in turn, and
//! "frees Arin" before "takes Arin". There are two ways to read:
//!
//! - A **consumer** has a name and a position in the database. Each change reaches it at least once,
//!   however many workers run it. Use [`effect::once`](crate::effect::once) for what must not repeat.
//! - A **cache** on each server keeps its own position and calls
//!   [`read_events`](crate::PgNameRegistry::read_events).
//!
//! ```
//! # include!("../tests/support/doctest.rs");
//! # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
//! use name_registry::outbox::{Consumer, ConsumerId, Start};
//!
//! let chat = Consumer::new(world, &ConsumerId::new("chat")?);
//! names.subscribe(conn, &chat, Start::Oldest)?;
//!
//! while let Some(batch) = names.poll(conn, &chat)? {
//!     for event in batch.events() {
//!         assert_eq!(event.change.new_name.as_deref(), Some("Arin"));
//!     }
//!     names.acknowledge(conn, &batch)?;
//! }
//! # Ok(()) }) }
//! ```
//!
//! Reading gives committed changes their positions, so it needs the primary and a transaction of
//! its own.

mod consumer;

pub use self::consumer::{Batch, Consumer, ConsumerId, Start};
use crate::db::rows::ChangeRow;
use crate::db::{Fields, Op, Reply, call};
use crate::registry::operations;
pub use crate::types::Position;
use crate::types::{Change, Error, MAX_LIST_LENGTH, Namespace, Result, check_limit};

/// A change and its place in the outbox.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Event {
    /// Where it stands.
    pub position: Position,
    /// What happened.
    pub change: Change,
}

operations! {
    /// Up to `limit` changes after a position, for a reader that keeps its own.
    ///
    /// # Errors
    ///
    /// [`OutboxGap`](crate::Error::OutboxGap) when retention has dropped the next change: load the
    /// names again. [`InTransaction`](crate::Error::InTransaction).
    fn read_events(&self, namespace: &Namespace, after: Position, limit: usize) -> Vec<Event> {
        in namespace => read_events(namespace, after, limit)
    }

    /// A position from which no later change is missed. To fill a cache, take this, load the
    /// names, then read from here, passing over changes no newer than the version loaded.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](crate::Error::InTransaction).
    fn outbox_head(&self, namespace: &Namespace) -> Position {
        in namespace => outbox_head(namespace)
    }
}

fn read_events(
    namespace: &Namespace,
    after: Position,
    limit: usize,
) -> Result<Op<Reply, Vec<Event>>> {
    let call = call!(read_events(namespace, i64::from(after), check_limit(limit)?));
    Ok(call.decode(|reply: Reply| events(reply.into_fields()?)).alone())
}

fn outbox_head(namespace: &Namespace) -> Result<Op<Reply, Position>> {
    let call = call!(read_events(namespace, None::<i64>, check_limit(MAX_LIST_LENGTH)?));
    Ok(call.decode(|reply: Reply| reply.into_fields()?.number()).alone())
}

fn events(fields: Fields) -> Result<Vec<Event>> {
    let event = |row: ChangeRow| Some(Event { position: row.position?.into(), change: row.change });
    let events: Option<_> = fields.changes.into_iter().map(event).collect();
    events.ok_or_else(|| Error::UnexpectedReply("a change with no position".to_owned()))
}
