//! Who had a name at some time in the past.

use chrono::{DateTime, Utc};

use crate::db::{Op, call, record};
use crate::registry::operations;
use crate::types::{Namespace, Peer, Result, Rules};

/// A time during which an owner had a name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Tenure {
    /// The owner, with the namespace and id that it had then.
    pub then: Peer,
    /// The same owner today, after any transfers and merges. If it has gone to another database, this is
    /// the id that it got there.
    pub now: Peer,
    /// The name as the owner spelt it.
    pub name: String,
    /// When the owner got the name in that namespace. `None` if retention has dropped that change.
    pub since: Option<DateTime<Utc>>,
    /// When the owner left the name or that namespace. `None` if it has left neither.
    pub until: Option<DateTime<Utc>>,
}

operations! {
    /// Who had a name at a given time. There can be several owners, because each namespace that has since been merged
    /// into this one can have had its own owner of the name. Erased owners are not found. Neither is a tenure that
    /// ended before the oldest history that [retention](Rules::with_retention) has kept.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for text that cannot be a name at all.
    fn bearers_at(&self, namespace: &Namespace, name: &str, time: DateTime<Utc>) -> Vec<Tenure> {
        in namespace => bearers_at(self.rules(namespace), namespace, name, time)
    }
}

record! { Tenure { then, now, name, since, until } }

fn bearers_at(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    time: DateTime<Utc>,
) -> Result<Op<Vec<Tenure>>> {
    let (schemes, keys) = rules.policy.adopt(name)?.keys_by_scheme();
    let call = call!(bearers_at(
        namespace = namespace,
        schemes = schemes,
        name_keys = keys,
        time = Some(time)
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}
