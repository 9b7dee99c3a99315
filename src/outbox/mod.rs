//! Every change, delivered to the systems that must follow it.
//!
//! A change is written in the host's transaction, so it is delivered if and only if that transaction commits. Within a
//! namespace, changes arrive in an order that can be replayed: each owner's changes are in order, and "frees Arin"
//! comes before "takes Arin". There are two ways to read:
//!
//! - A **consumer** has a name and a position in the database. Each change reaches it at least once, however many
//!   workers run it. Use [`effect::once`](crate::effect::once) for work that must not be repeated.
//! - A **cache** on each server keeps its own position and calls
//!   [`read_events`](crate::PgNameRegistry::read_events).
//!
//! ```
//! # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
//! # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
//! use name_registry::outbox::{Consumer, ConsumerId, Start};
//!
//! let chat = Consumer::new(world, &ConsumerId::new("chat")?);
//! names.subscribe(conn, &chat, Start::Oldest)?;
//!
//! while let Some(batch) = names.poll(conn, &chat)? {
//!     for event in batch.events() {
//!         assert_eq!(event.change.name(), "Arin");
//!     }
//!     names.acknowledge(conn, &batch)?;
//! }
//! # Ok(()) }) }
//! ```
//!
//! Reading gives committed changes their positions, so it needs a transaction of its own. Read the outbox on the
//! primary. A standby cannot give positions, and returns [`ReadOnly`](crate::Error::ReadOnly) when a reader needs a new
//! position.

mod consumer;

pub use self::consumer::{Batch, Consumer, ConsumerId, ConsumerLag, Start};
use crate::db::{Call, KeptPositions, Op, Verdict, call, record};
use crate::registry::operations;
pub use crate::types::Position;
use crate::types::{Change, Namespace, Result, Rules, check_limit};

/// What to `LISTEN` on, once [notifications](crate::schema::set_notifications) are on. The payload is
/// the namespace that has changed.
pub const CHANNEL: &str = "name_registry";

/// How many changes get their positions in one round trip, when a whole backlog must be numbered.
const NUMBERED_AT_ONCE: i32 = 10_000;

/// A change and its place in the outbox.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Event {
    /// The change's position in the outbox.
    pub position: Position,
    /// What happened.
    pub change: Change,
}

operations! {
    /// Up to `limit` changes after a position, for a reader that keeps its own position.
    ///
    /// # Errors
    ///
    /// [`OutboxGap`](crate::Error::OutboxGap) when retention has dropped the next change: load the
    /// names again. [`InTransaction`](crate::Error::InTransaction).
    fn read_events(&self, namespace: &Namespace, after: Position, limit: usize) -> Vec<Event> {
        in namespace => read_events(self.rules(namespace), namespace, after, limit)
    }

    /// The position of the latest committed change. To fill a cache, get this position, load the names, and then apply
    /// every change after the position, in order.
    ///
    /// It takes another round trip for each 10,000 changes that nobody has read yet. On a standby it is the last
    /// position that the primary has given. A reader that starts there does not miss any change either.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](crate::Error::InTransaction).
    fn outbox_head(&self, namespace: &Namespace) -> Position {
        in namespace => outbox_head(self.rules(namespace), namespace)
    }
}

fn read_events(
    rules: &Rules,
    namespace: &Namespace,
    after: Position,
    limit: usize,
) -> Result<Op<Vec<Event>>> {
    let call = call!(read_events(
        namespace = namespace,
        after = i64::from(after),
        limit = check_limit(limit)?
    ));
    let op = call.within(rules.wait_limit).rows(|rows: Vec<EventRow>| {
        let event = |row: EventRow| {
            Verdict::check(row.verdict)?;
            row.gap.map_or(Ok(row.event), |kept| Err(kept.into_gap()))
        };
        rows.into_iter().filter_map(|row| event(row).transpose()).collect()
    });
    Ok(op.alone())
}

record! { Event { position, change } }
record! {
    struct EventRow {
        verdict: Option<Verdict>,
        gap: Option<KeptPositions>,
        event: Option<Event>,
    }
}
record! {
    struct Numbered {
        verdict: Option<Verdict>,
        head: Position,
        has_backlog: bool,
    }
}

fn outbox_head(rules: &Rules, namespace: &Namespace) -> Op<Position> {
    fn until_numbered(call: Call) -> Op<Position> {
        call.clone().then(|Numbered { verdict, head, has_backlog }| {
            Verdict::check(verdict)?;
            Ok(if has_backlog { until_numbered(call) } else { Op::ready(head) })
        })
    }

    let call = call!(outbox_head(namespace = namespace, limit = NUMBERED_AT_ONCE));
    until_numbered(call.within(rules.wait_limit)).alone()
}
