//! Which namespaces a registry takes, and which rules apply to a call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::types::{InvalidInput, Namespace, Owner, Rules, Subject};

#[derive(Debug, Clone, Default)]
pub(crate) struct Rulebook {
    pub(crate) named: BTreeMap<String, Arc<Rules>>,
    /// The rules of all other classes. They also apply to a call that is not about a single namespace.
    pub(crate) others: Arc<Rules>,
    pub(crate) refuses_others: bool,
    /// `None` accepts any scope.
    pub(crate) scopes: Option<Arc<BTreeSet<String>>>,
    /// The kind of owner that a call is about if it names none.
    pub(crate) kind: Option<String>,
}

impl Rulebook {
    /// The rules of the namespace as a whole, which contain the rules of each kind.
    pub(crate) fn of_all_kinds(&self, namespace: &Namespace) -> &Rules {
        self.named.get(namespace.class()).unwrap_or(&self.others).in_scope(namespace.scope())
    }

    pub(crate) fn rules(&self, namespace: &Namespace) -> &Rules {
        let rules = self.of_all_kinds(namespace);
        self.kind.as_deref().map_or(rules, |kind| rules.of_kind(kind))
    }

    pub(crate) fn of_owner(&self, namespace: &Namespace, owner: &Owner) -> &Rules {
        self.of_all_kinds(namespace).of_kind(owner.kind())
    }

    pub(crate) fn of_subject(&self, subject: &Subject) -> &Rules {
        self.of_all_kinds(subject.namespace()).of_kind(subject.owner_kind())
    }

    /// Every namespace that a host names is checked here.
    pub(crate) fn admit<'a>(
        &self,
        namespaces: impl IntoIterator<Item = &'a Namespace>,
    ) -> Result<(), InvalidInput> {
        namespaces.into_iter().try_for_each(|namespace| {
            if self.refuses_others && !self.named.contains_key(namespace.class()) {
                return Err(InvalidInput::UnknownClass(namespace.class().to_owned()));
            }
            self.admit_scope(namespace.scope())
        })
    }

    fn admit_scope(&self, scope: &str) -> Result<(), InvalidInput> {
        match &self.scopes {
            Some(listed) if !listed.contains(scope) => {
                Err(InvalidInput::UnknownScope(scope.to_owned()))
            }
            _ => Ok(()),
        }
    }

    /// Rules for a misspelt scope would leave the real scope without its rules.
    pub(super) fn check_named_scopes(&self) -> Result<(), InvalidInput> {
        let classes = self.named.values().chain([&self.others]);
        classes.flat_map(|rules| rules.named_scopes()).try_for_each(|scope| self.admit_scope(scope))
    }
}
