//! Checking a namespace's invariants.

use std::time::Duration;

use diesel::sql_types::{BigInt, Text};

use crate::db::rows::age;
use crate::db::{Op, Row, call};
use crate::outbox::ConsumerLag;
use crate::registry::operations;
use crate::types::{Error, Namespace, Owner};

/// The state of a namespace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Audit {
    /// How many owners bear a name.
    pub names: u64,
    /// How many prepared claims wait for the reconciler.
    pub overdue: u64,
    /// How far behind each consumer is.
    pub consumers: Vec<ConsumerLag>,
    /// Broken invariants, up to a hundred of each sort. Empty unless the tables were damaged.
    pub violations: Vec<Violation>,
}

/// Something that the registry never does by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Violation {
    /// This owner's name has another owner too.
    SharedName(Owner),
    /// This owner's name has a look-alike that came from no import. Not checked once retention has
    /// dropped history.
    SharedLook(Owner),
    /// The name that is prepared for this owner belongs to another.
    PreparedNameTaken(Owner),
    /// This owner's name is not what its latest change says.
    HistoryDiffers(Owner),
    /// Numbered changes are missing from the outbox.
    OutboxHole,
}

operations! {
    /// Checks a namespace's invariants and reports its consumers' lag. It reads the whole
    /// namespace and locks nothing.
    ///
    /// # Errors
    ///
    /// Only those of the database.
    fn audit(&self, namespace: &Namespace) -> Audit {
        in namespace => audit(namespace)
    }
}

type AuditRow = (String, String, i64);

impl Row for AuditRow {
    type Sql = (Text, Text, BigInt);
}

fn audit(namespace: &Namespace) -> Op<AuditRow, Audit> {
    call!(audit(namespace, true)).decode_table(|rows: Vec<AuditRow>| {
        let mut audit = Audit::default();
        for (finding, subject, signed) in rows {
            let amount = signed.unsigned_abs();
            match finding.as_str() {
                "names" => audit.names = amount,
                "overdue" => audit.overdue = amount,
                "lag" => audit.consumers.push(ConsumerLag {
                    consumer: subject.parse()?,
                    unread: amount,
                    oldest_unread: Duration::ZERO,
                }),
                "lag_age" => {
                    if let Some(lag) =
                        audit.consumers.iter_mut().find(|lag| lag.consumer.as_str() == subject)
                    {
                        lag.oldest_unread = age(Some(signed));
                    }
                }
                "shared_name" => audit.violations.push(Violation::SharedName(subject.parse()?)),
                "shared_look" => audit.violations.push(Violation::SharedLook(subject.parse()?)),
                "prepared_name_taken" => {
                    audit.violations.push(Violation::PreparedNameTaken(subject.parse()?));
                }
                "history_differs" => {
                    audit.violations.push(Violation::HistoryDiffers(subject.parse()?));
                }
                "outbox_hole" => audit.violations.push(Violation::OutboxHole),
                _ => return Err(Error::UnexpectedReply(finding)),
            }
        }
        Ok(audit)
    })
}
