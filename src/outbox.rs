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

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::connection::LoadConnection;
use diesel::pg::Pg;
use uuid::Uuid;

use crate::change::storable_number;
use crate::id::single_id;
use crate::input::check_limit;
use crate::pg::Classes;
use crate::pg::call::call;
use crate::pg::op::{Op, span};
use crate::pg::reply::Reply;
use crate::pg::run::run;
use crate::{Change, Field, MAX_LIST_LENGTH, Namespace, PgNameRegistry, Result};

/// A place in one namespace's outbox. Positions count up from 1 with no holes. Convert it to and
/// from `i64` to store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Position(i64);
storable_number!(Position);

impl Position {
    /// Before the first change.
    pub const START: Self = Self(0);
}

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

single_id! {
    /// The name of a consumer, such as `chat` or `mail`.
    ConsumerId, Consumer
}

/// A durable reader of one namespace.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Consumer {
    namespace: Namespace,
    id: ConsumerId,
    batch_size: usize,
    lease: Duration,
}

impl Consumer {
    /// A consumer that takes 100 changes at a time and has 30 seconds for them.
    pub fn new(namespace: &Namespace, id: &ConsumerId) -> Self {
        Self {
            namespace: namespace.clone(),
            id: id.clone(),
            batch_size: 100,
            lease: Duration::from_secs(30),
        }
    }

    /// The most changes in a batch, up to [`MAX_LIST_LENGTH`].
    pub fn with_batch_size(mut self, size: usize) -> Self {
        self.batch_size = size;
        self
    }

    /// How long a worker has for a batch before another may get it. It is also how long a crashed
    /// worker holds the consumer up.
    pub fn with_lease(mut self, lease: Duration) -> Self {
        self.lease = lease;
        self
    }
}

/// Where a new consumer begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// With the oldest change that is kept.
    Oldest,
    /// After every change committed so far.
    Now,
}

/// Changes leased to one worker.
#[derive(Debug, Clone)]
#[must_use = "a batch is delivered again unless it is acknowledged"]
pub struct Batch {
    consumer: Consumer,
    lease: Uuid,
    leased_until: DateTime<Utc>,
    events: Vec<Event>,
}

impl Batch {
    /// At least one, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// When another worker may get these changes.
    pub fn leased_until(&self) -> DateTime<Utc> {
        self.leased_until
    }
}

impl PgNameRegistry {
    /// Registers a consumer, if it is not registered already. From then on retention keeps every
    /// change that it has not acknowledged.
    ///
    /// [`Start::Now`] takes another round trip for each thousand changes that nobody has read yet.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    pub fn subscribe<C: LoadConnection<Backend = Pg>>(
        &self,
        conn: &mut C,
        consumer: &Consumer,
        start: Start,
    ) -> Result<()> {
        let span = span("subscribe", Some(&consumer.namespace));
        while run(conn, &span, self.classes.subscribe(consumer, start))?.is_continue() {}
        Ok(())
    }
}

#[cfg(feature = "async")]
impl crate::AsyncPgNameRegistry {
    /// [`subscribe`](PgNameRegistry::subscribe) on a `diesel-async` connection.
    ///
    /// # Errors
    ///
    /// The same.
    pub async fn subscribe<C>(&self, conn: &mut C, consumer: &Consumer, start: Start) -> Result<()>
    where
        C: diesel_async::AsyncConnection<Backend = Pg>,
    {
        use crate::pg::run_async::run;

        let span = span("subscribe", Some(&consumer.namespace));
        while run(conn, span.clone(), self.classes.subscribe(consumer, start)).await?.is_continue()
        {
        }
        Ok(())
    }
}

operations! {
    /// Forgets a consumer and its position.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn unsubscribe(consumer: &Consumer) -> (), [&consumer.namespace];

    /// Leases the consumer's next changes to this worker. `None` when there are none, or while
    /// another worker has a lease.
    ///
    /// # Errors
    ///
    /// [`UnknownConsumer`](crate::Error::UnknownConsumer);
    /// [`InTransaction`](crate::Error::InTransaction).
    fn poll(consumer: &Consumer) -> Option<Batch>, [&consumer.namespace];

    /// Moves the consumer past a batch. Inside the transaction that does the batch's work, it makes
    /// that work happen exactly once.
    ///
    /// # Errors
    ///
    /// [`LeaseLost`](crate::Error::LeaseLost) when the batch has gone to another worker, or was
    /// acknowledged before.
    fn acknowledge(batch: &Batch) -> (), [&batch.consumer.namespace];

    /// Gives up a batch, so that the next poll gets it again without waiting for the lease.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn give_back(batch: &Batch) -> (), [&batch.consumer.namespace];

    /// Up to `limit` changes after a position, for a reader that keeps its own.
    ///
    /// # Errors
    ///
    /// [`OutboxGap`](crate::Error::OutboxGap) when retention has dropped the next change: load the
    /// names again. [`InTransaction`](crate::Error::InTransaction).
    fn read_events(namespace: &Namespace, after: Position, limit: usize) -> Vec<Event>, [namespace];

    /// A position from which no later change is missed. To fill a cache, take this, load the
    /// names, then read from here, passing over changes no newer than the version loaded.
    ///
    /// # Errors
    ///
    /// [`InTransaction`](crate::Error::InTransaction).
    fn outbox_head(namespace: &Namespace) -> Position, [namespace];
}

#[allow(clippy::unnecessary_wraps, clippy::unused_self, reason = "every operation has this shape")]
impl Classes {
    /// `Break` once the consumer is registered.
    fn subscribe(&self, consumer: &Consumer, start: Start) -> Result<Op<Reply, ControlFlow<()>>> {
        let Consumer { namespace, id, .. } = consumer;
        let (scheme, limit) = (self.rules(namespace).key_scheme(), check_limit(MAX_LIST_LENGTH)?);
        let call = call!(subscribe(namespace, scheme, id.as_str(), start == Start::Now, limit));
        Ok(call.decode(|reply: Reply| match reply.outcome.as_str() {
            "backlog" => Ok(ControlFlow::Continue(())),
            _ => reply.into_unit().map(ControlFlow::Break),
        }))
    }

    fn unsubscribe(&self, consumer: &Consumer) -> Result<Op<Reply, ()>> {
        Ok(call!(unsubscribe(&consumer.namespace, consumer.id.as_str())).decode(Reply::into_unit))
    }

    fn poll(&self, consumer: &Consumer) -> Result<Op<Reply, Option<Batch>>> {
        let call = call!(poll(
            &consumer.namespace,
            consumer.id.as_str(),
            check_limit(consumer.batch_size)?,
            Field::Lease.duration(consumer.lease)?,
        ));
        let consumer = consumer.clone();
        let op = call.decode(|reply: Reply| {
            let lease = reply.id.zip(reply.moment);
            let events = events(reply)?;
            Ok(lease.map(|(lease, leased_until)| Batch { consumer, lease, leased_until, events }))
        });
        Ok(op.alone())
    }

    fn acknowledge(&self, batch: &Batch) -> Result<Op<Reply, ()>> {
        Ok(end_lease(batch, batch.events.last().map(|event| event.position)))
    }

    fn give_back(&self, batch: &Batch) -> Result<Op<Reply, ()>> {
        Ok(end_lease(batch, None))
    }

    fn read_events(
        &self,
        namespace: &Namespace,
        after: Position,
        limit: usize,
    ) -> Result<Op<Reply, Vec<Event>>> {
        Ok(call!(read_events(namespace, after.0, check_limit(limit)?)).decode(events).alone())
    }

    fn outbox_head(&self, namespace: &Namespace) -> Result<Op<Reply, Position>> {
        let call = call!(read_events(namespace, None::<i64>, check_limit(MAX_LIST_LENGTH)?));
        Ok(call.decode(|reply: Reply| reply.accepted()?.number(0)).alone())
    }
}

fn end_lease(batch: &Batch, through: Option<Position>) -> Op<Reply, ()> {
    let Consumer { namespace, id, .. } = &batch.consumer;
    call!(end_lease(namespace, id.as_str(), batch.lease, through.map(i64::from)))
        .decode(Reply::into_unit)
}

fn events(reply: Reply) -> Result<Vec<Event>> {
    let mut reply = reply.accepted()?;
    std::mem::take(&mut reply.changes)
        .into_iter()
        .map(|row| {
            Ok(Event { position: Position(reply.required(row.position)?), change: row.change })
        })
        .collect()
}
