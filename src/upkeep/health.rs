//! What an operator alerts on.

use std::time::Duration;

use crate::db::{Op, call, record};
use crate::outbox::ConsumerLag;
use crate::registry::operations;
use crate::types::{Namespace, Rules};

/// How far a namespace's background work is behind.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Health {
    /// Each consumer of the outbox, in the order of their names. Of the changes that no reader has seen
    /// yet, it counts 10,000 at most.
    pub consumers: Vec<ConsumerLag>,
    /// The age of the oldest [prepared claim](crate::regions), or zero if there is none.
    pub oldest_prepared: Duration,
    /// For how long the oldest lapsed claim, request or rate limit has waited for a
    /// [`sweep`](crate::PgNameRegistry::sweep), or zero if there is none.
    pub oldest_unswept: Duration,
}

operations! {
    /// What to alert on: each consumer's lag, the age of the oldest prepared claim, and how far behind
    /// the sweeper is. It is cheap enough for every scrape of your metrics, and works on a standby.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::outbox::{Consumer, ConsumerId, Start};
    ///
    /// names.subscribe(conn, &Consumer::new(world, &ConsumerId::new("chat")?), Start::Oldest)?;
    /// let health = names.health(conn, world)?;
    /// assert_eq!(health.consumers[0].unread, 1);
    /// assert!(health.oldest_unswept.is_zero());
    /// # Ok(()) }) }
    /// ```
    fn health(&self, namespace: &Namespace) -> Health {
        in namespace => health(self.rules(namespace), namespace)
    }
}

record! {
    struct HealthRow {
        oldest_prepared: Option<Duration>,
        oldest_unswept: Option<Duration>,
        lag: Option<ConsumerLag>,
    }
}

fn health(rules: &Rules, namespace: &Namespace) -> Op<Health> {
    call!(health(namespace = namespace)).within(rules.wait_limit).rows(|rows: Vec<HealthRow>| {
        Ok(Health {
            oldest_prepared: rows.iter().find_map(|row| row.oldest_prepared).unwrap_or_default(),
            oldest_unswept: rows.iter().find_map(|row| row.oldest_unswept).unwrap_or_default(),
            consumers: rows.into_iter().filter_map(|row| row.lag).collect(),
        })
    })
}
