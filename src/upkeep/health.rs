//! What an operator alerts on.

use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::db::{Label, Op, call, parsed, record};
use crate::outbox::ConsumerLag;
use crate::registry::operations;
use crate::types::{Error, Namespace, Rules, WorldId};

/// Whether a namespace takes writes, and how far its background work is behind.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Health {
    /// Whether it takes writes.
    pub state: NamespaceState,
    /// Each consumer of the outbox, in the order of their names. The lag counts at most 10,000 of the changes that no
    /// reader has seen yet.
    pub consumers: Vec<ConsumerLag>,
    /// The age of the oldest [prepared claim or notice](crate::regions), or zero if there is none.
    pub oldest_prepared: Duration,
    /// For how long the oldest lapsed claim, request or rate limit has waited for a
    /// [`sweep`](crate::PgNameRegistry::sweep), or zero if there is none.
    pub oldest_unswept: Duration,
}

/// Whether a namespace takes writes. A job's name and time are missing if an earlier release did not record
/// them, or its report was deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", tag = "is"))]
#[non_exhaustive]
pub enum NamespaceState {
    /// Nothing was ever written to it in this database. The first write opens it.
    Unknown,
    /// It takes writes.
    Open,
    /// An import or a merge has paused it.
    #[non_exhaustive]
    Paused {
        /// The job's target, which is this namespace unless it is a merge's source.
        target: Namespace,
        /// The job's name.
        job: Option<String>,
        /// When the job paused it.
        since: Option<DateTime<Utc>>,
    },
    /// It was merged into another.
    #[non_exhaustive]
    Merged {
        /// Where its owners are now.
        into: Namespace,
        /// The job's name.
        job: Option<String>,
        /// When the job was done.
        since: Option<DateTime<Utc>>,
    },
    /// It is [moving](crate::worlds) out of this database or into it, or is being wiped.
    #[non_exhaustive]
    Moving {
        /// When that began.
        since: DateTime<Utc>,
        /// Whether the namespace is leaving, arriving or being cleared.
        phase: MovePhase,
    },
    /// It has moved to another database.
    #[non_exhaustive]
    Moved {
        /// The name that the move gave for the target database.
        database: WorldId,
        /// What the namespace is called there.
        namespace: Namespace,
        /// When this database gave it up.
        since: DateTime<Utc>,
        /// Whether [`finish_move`](crate::PgNameRegistry::finish_move) has yet to delete its rows here.
        has_rows_left: bool,
    },
}

/// What is happening to a namespace that is [`Moving`](NamespaceState::Moving).
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case", tag = "is"))]
#[non_exhaustive]
pub enum MovePhase {
    /// This database is the source of a move, which can still be abandoned.
    #[non_exhaustive]
    Leaving {
        /// The name that the move gave for the target database.
        database: WorldId,
        /// What the namespace is to be called there.
        namespace: Namespace,
    },
    /// This database is the target of a move, and has a copy that is not open yet.
    Arriving,
    /// Its rows are being deleted, by a wipe or because its move was abandoned.
    Clearing,
}

record! {
    struct Standing {
        condition: Label,
        since: Option<DateTime<Utc>>,
        job: Option<String>,
        successor: Option<Namespace>,
        database: Option<WorldId>,
        move_stage: Option<Label>,
    }
}

parsed! {
    NamespaceState: |standing: Standing| {
        let Standing { condition, since, job, successor, database, move_stage } = standing;
        let move_stage = move_stage.map(|label| label.0).unwrap_or_default();
        match (condition.0.as_str(), since, successor, database) {
            ("unknown", ..) => Self::Unknown,
            ("open", ..) => Self::Open,
            ("paused", _, Some(target), _) => Self::Paused { target, job, since },
            ("merged", _, Some(into), _) => Self::Merged { into, job, since },
            ("moving", Some(since), namespace, database) => {
                let phase = match (move_stage.as_str(), namespace, database) {
                    ("leaving", Some(namespace), Some(database)) => MovePhase::Leaving { database, namespace },
                    ("arriving", ..) => MovePhase::Arriving,
                    _ => MovePhase::Clearing,
                };
                Self::Moving { since, phase }
            }
            ("moved", Some(since), Some(namespace), Some(database)) => {
                Self::Moved { database, namespace, since, has_rows_left: move_stage != "gone" }
            }
            _ => return Err(Error::UnexpectedReply(condition.0)),
        }
    };
}

operations! {
    /// What to alert on: a pause, each consumer's lag, the age of the oldest prepared claim, and how far behind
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
        state: Option<NamespaceState>,
        oldest_prepared: Option<Duration>,
        oldest_unswept: Option<Duration>,
        lag: Option<ConsumerLag>,
    }
}

fn health(rules: &Rules, namespace: &Namespace) -> Op<Health> {
    call!(health(namespace = namespace)).within(rules.wait_limit).rows(|rows: Vec<HealthRow>| {
        Ok(Health {
            state: rows.iter().find_map(|row| row.state.clone()).unwrap_or(NamespaceState::Unknown),
            oldest_prepared: rows.iter().find_map(|row| row.oldest_prepared).unwrap_or_default(),
            oldest_unswept: rows.iter().find_map(|row| row.oldest_unswept).unwrap_or_default(),
            consumers: rows.into_iter().filter_map(|row| row.lag).collect(),
        })
    })
}
