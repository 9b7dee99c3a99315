//! What an operator alerts on.

use std::time::Duration;

use diesel::sql_types::{Array, BigInt, Nullable, Record, Text};

use crate::db::rows::age;
use crate::db::{Op, Row, call};
use crate::outbox::ConsumerLag;
use crate::registry::operations;
use crate::types::{Namespace, Result, Rules};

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
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::outbox::{Consumer, ConsumerId, Start};
    ///
    /// names.subscribe(conn, &Consumer::new(world, &ConsumerId::new("chat")?), Start::Oldest)?;
    /// let health = names.health(conn, world)?;
    /// assert_eq!(health.consumers[0].unread, 1);
    /// assert!(health.oldest_unswept.is_zero());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn health(&self, namespace: &Namespace) -> Health {
        in namespace => health(self.rules(namespace), namespace)
    }
}

/// Ages are in microseconds.
type HealthRow = (Vec<String>, Vec<i64>, Vec<Option<i64>>, Option<i64>, Option<i64>);

impl Row for HealthRow {
    type Sql = Record<(
        Array<Text>,
        Array<BigInt>,
        Array<Nullable<BigInt>>,
        Nullable<BigInt>,
        Nullable<BigInt>,
    )>;
}

fn health(rules: &Rules, namespace: &Namespace) -> Op<HealthRow, Health> {
    call!(health(namespace, rules.request_lifetime)).decode(
        |(consumers, unread, oldest_unread, prepared, unswept): HealthRow| {
            let lags =
                consumers.iter().zip(unread).zip(oldest_unread).map(|((id, unread), oldest)| {
                    Ok(ConsumerLag {
                        consumer: id.parse()?,
                        unread: unread.unsigned_abs(),
                        oldest_unread: age(oldest),
                    })
                });
            Ok(Health {
                consumers: lags.collect::<Result<_>>()?,
                oldest_prepared: age(prepared),
                oldest_unswept: age(unswept),
            })
        },
    )
}
