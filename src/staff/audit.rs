//! Checking a namespace's invariants.

use crate::db::{Label, Op, Verdict, call, parsed, record};
use crate::outbox::ConsumerLag;
use crate::registry::operations;
use crate::types::{Error, Namespace, Owner, Rules};

/// The state of a namespace.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Audit {
    /// How many owners have a name.
    pub names: u64,
    /// How many prepared claims are waiting for the reconciler, plus how many notices are waiting for their worlds.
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
    /// The name that is prepared for this owner belongs to another owner.
    PreparedNameTaken(Owner),
    /// This owner's name is not what its latest change says.
    HistoryDiffers(Owner),
    /// Numbered changes are missing from the outbox.
    OutboxHole,
    /// This owner's row has a name that its state does not allow, or lacks one that it needs.
    MisshapenOwner(Owner),
    /// A claim on this name lacks a column that its kind needs, or has a column that it must not have.
    MisshapenClaim(String),
}

operations! {
    /// Checks a namespace's invariants and reports its consumers' lag. It reads the whole
    /// namespace and locks nothing.
    ///
    /// # Errors
    ///
    /// [`Moved`](Error::Moved) when it is in another database.
    fn audit(&self, namespace: &Namespace) -> Audit {
        in namespace => audit(self.rules(namespace), namespace)
    }
}

record! {
    struct Finding {
        breach: Label,
        owner: Option<Owner>,
        name: Option<String>,
    }
}

parsed! {
    Violation: |finding: Finding| {
        let owner = Owner::required(finding.owner, "an owner");
        match finding.breach.0.as_str() {
            "shared_name" => Self::SharedName(owner?),
            "shared_look" => Self::SharedLook(owner?),
            "prepared_name_taken" => Self::PreparedNameTaken(owner?),
            "history_differs" => Self::HistoryDiffers(owner?),
            "outbox_hole" => Self::OutboxHole,
            "misshapen_owner" => Self::MisshapenOwner(owner?),
            "misshapen_claim" => Self::MisshapenClaim(String::required(finding.name, "a name")?),
            _ => return Err(Error::UnexpectedReply(finding.breach.0)),
        }
    };
}

record! {
    struct AuditRow {
        verdict: Option<Verdict>,
        names: Option<u64>,
        overdue: Option<u64>,
        lag: Option<ConsumerLag>,
        violation: Option<Violation>,
    }
}

fn audit(rules: &Rules, namespace: &Namespace) -> Op<Audit> {
    call!(audit(namespace = namespace)).within(rules.wait_limit).rows(|rows: Vec<AuditRow>| {
        let mut audit = Audit::default();
        for row in rows {
            Verdict::check(row.verdict)?;
            audit.names += row.names.unwrap_or(0);
            audit.overdue += row.overdue.unwrap_or(0);
            audit.consumers.extend(row.lag);
            audit.violations.extend(row.violation);
        }
        Ok(audit)
    })
}
