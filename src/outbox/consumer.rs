//! Durable readers, whose positions the database keeps.

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Event, NUMBERED_AT_ONCE};
use crate::db::{Call, Op, Reply, Verdict, call, parsed, record};
use crate::registry::operations;
use crate::types::{Field, Namespace, Position, Result, Rules, check_limit, single_id};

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
    /// A consumer that takes 100 changes at a time, and has 30 seconds to handle them.
    pub fn new(namespace: &Namespace, id: &ConsumerId) -> Self {
        Self {
            namespace: namespace.clone(),
            id: id.clone(),
            batch_size: 100,
            lease: Duration::from_secs(30),
        }
    }

    /// The most changes in a batch, up to [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH).
    pub fn with_batch_size(mut self, size: usize) -> Self {
        self.batch_size = size;
        self
    }

    /// How long a worker has for a batch before another worker may get it. This is also how long a crashed worker
    /// delays the consumer.
    pub fn with_lease(mut self, lease: Duration) -> Self {
        self.lease = lease;
        self
    }
}

/// How far behind a consumer is.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ConsumerLag {
    /// The consumer's name.
    pub consumer: ConsumerId,
    /// The committed changes that it has not acknowledged.
    pub unread: u64,
    /// The age of the oldest of those changes, or zero if there is none.
    pub oldest_unread: Duration,
}

parsed! { ConsumerId: |text: String| text.parse()?; }
record! { ConsumerLag { consumer, unread, oldest_unread } }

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
    /// The events in order. There is at least one.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// When another worker may get these changes.
    pub fn leased_until(&self) -> DateTime<Utc> {
        self.leased_until
    }

    fn namespace(&self) -> &Namespace {
        &self.consumer.namespace
    }

    fn last_position(&self) -> Option<Position> {
        self.events.last().map(|event| event.position)
    }
}

operations! {
    /// Registers a consumer, if it is not registered already. From then on retention keeps every
    /// change that it has not acknowledged.
    ///
    /// [`Start::Now`] takes another round trip for each 10,000 changes that nobody has read yet.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn subscribe(&self, consumer: &Consumer, start: Start) -> () {
        in &consumer.namespace => subscribe(self.rules(&consumer.namespace), consumer, start)
    }

    /// Forgets a consumer and its position.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn unsubscribe(&self, consumer: &Consumer) -> () {
        in &consumer.namespace => unsubscribe(self.rules(&consumer.namespace), consumer)
    }

    /// Leases the consumer's next changes to this worker. `None` when there are none, while
    /// another worker has a lease, and while the namespace [moves](crate::worlds).
    ///
    /// # Errors
    ///
    /// [`UnknownConsumer`](crate::Error::UnknownConsumer);
    /// [`InTransaction`](crate::Error::InTransaction).
    fn poll(&self, consumer: &Consumer) -> Option<Batch> {
        in &consumer.namespace => poll(self.rules(&consumer.namespace), consumer)
    }

    /// Moves the consumer past a batch. If you call it inside the transaction that does the batch's work, that work
    /// happens exactly once.
    ///
    /// # Errors
    ///
    /// [`LeaseLost`](crate::Error::LeaseLost) when the batch has gone to another worker, or was
    /// acknowledged before.
    fn acknowledge(&self, batch: &Batch) -> () {
        in batch.namespace() => end_lease(self.rules(batch.namespace()), batch, batch.last_position())
    }

    /// Gives up a batch, so that the next poll gets it again without waiting for the lease.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn give_back(&self, batch: &Batch) -> () {
        in batch.namespace() => end_lease(self.rules(batch.namespace()), batch, None)
    }
}

fn subscribe(rules: &Rules, consumer: &Consumer, start: Start) -> Op<()> {
    fn until_registered(call: Call) -> Op<()> {
        call.clone().then(|reply: Reply<bool>| {
            Ok(if reply.into_item().transpose()? == Some(true) {
                Op::ready(())
            } else {
                until_registered(call)
            })
        })
    }

    let call = call!(subscribe(
        namespace = &consumer.namespace,
        key_scheme = rules.key_scheme(),
        consumer = consumer.id.as_str(),
        from_now = start == Start::Now,
        limit = NUMBERED_AT_ONCE,
    ));
    until_registered(call.within(rules.wait_limit))
}

fn unsubscribe(rules: &Rules, consumer: &Consumer) -> Op<()> {
    let call = call!(unsubscribe(namespace = &consumer.namespace, consumer = consumer.id.as_str()));
    call.within(rules.wait_limit).done()
}

record! {
    struct Lease {
        id: Uuid,
        until: DateTime<Utc>,
    }
}
record! {
    struct PolledRow {
        verdict: Option<Verdict>,
        granted: Option<Lease>,
        event: Option<Event>,
    }
}

fn poll(rules: &Rules, consumer: &Consumer) -> Result<Op<Option<Batch>>> {
    let call = call!(poll(
        namespace = &consumer.namespace,
        consumer = consumer.id.as_str(),
        limit = check_limit(consumer.batch_size)?,
        length = Field::Lease.duration(consumer.lease)?,
    ));
    let consumer = consumer.clone();
    let op = call.within(rules.wait_limit).rows(|rows: Vec<PolledRow>| {
        let (mut lease, mut events) = (None, Vec::new());
        for row in rows {
            Verdict::check(row.verdict)?;
            lease = lease.or(row.granted);
            events.extend(row.event);
        }
        Ok(lease.map(|Lease { id, until }| Batch {
            consumer,
            lease: id,
            leased_until: until,
            events,
        }))
    });
    Ok(op.alone())
}

fn end_lease(rules: &Rules, batch: &Batch, through: Option<Position>) -> Op<()> {
    let call = call!(end_lease(
        namespace = batch.namespace(),
        consumer = batch.consumer.id.as_str(),
        lease = batch.lease,
        through = through.map(i64::from),
    ));
    call.within(rules.wait_limit).done()
}
