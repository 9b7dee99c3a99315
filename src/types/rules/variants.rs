//! Rules that differ by scope, or by the kind of owner.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Rules;
use crate::name::NamePolicy;
use crate::types::{Field, Id, InvalidInput, Result};

#[derive(Debug, Clone, Default)]
pub(crate) struct Variants {
    pub(crate) by_scope: Vec<(BTreeSet<String>, Rules)>,
    pub(crate) by_kind: BTreeMap<String, Rules>,
    /// The policies of all the kinds that share a namespace, if any kind has rules of its own.
    pub(crate) kinds_policies: Arc<[NamePolicy]>,
}

impl Rules {
    /// Gives some scopes rules of their own, which replace these rules in those scopes. They must have the same key
    /// options.
    ///
    /// An owner that is transferred to a scope with another policy keeps its name only if that policy accepts the name.
    /// Otherwise the transfer's [fallback](crate::IfTaken) applies.
    ///
    /// ```
    /// # use name_registry::{NamePolicy, Namespace, PgNameRegistry, Rules};
    /// let global = Rules::default().with_cooldown(std::time::Duration::from_secs(60 * 60));
    /// let korean = global.clone().with_policy(NamePolicy::korean());
    /// let names = PgNameRegistry::default().with_class("character", global.with_scope_rules(["kr-1", "kr-2"], korean))?;
    ///
    /// assert!(names.rules(&Namespace::new("eu-1", "character")?).policy().parse("Jürgen").is_ok());
    /// assert!(names.rules(&Namespace::new("kr-2", "character")?).policy().parse("Jürgen").is_err());
    /// # Ok::<(), name_registry::Error>(())
    /// ```
    pub fn with_scope_rules(
        mut self,
        scopes: impl IntoIterator<Item = impl Into<Id>>,
        rules: Self,
    ) -> Self {
        let scopes = scopes.into_iter().map(|scope| scope.into().into_text()).collect();
        self.variants.by_scope.push((scopes, rules));
        self
    }

    /// Gives one kind of owner rules of its own, as for guilds that share a namespace with characters. They must have
    /// the same key options, retention and request lifetime, which belong to the namespace.
    ///
    /// A call with a subject or an owner uses the rules of that owner's kind. For any other call, see
    /// [`for_kind`](crate::PgNameRegistry::for_kind). The rules of a [scope](Self::with_scope_rules) must have their
    /// own rules for this kind.
    pub fn with_kind_rules(mut self, kind: &str, rules: Self) -> Self {
        self.variants.by_kind.insert(kind.to_owned(), rules);
        self
    }

    pub(crate) fn in_scope(&self, scope: &str) -> &Self {
        let mut variants = self.variants.by_scope.iter();
        variants.find(|(scopes, _)| scopes.contains(scope)).map_or(self, |(_, rules)| rules)
    }

    pub(crate) fn of_kind(&self, kind: &str) -> &Self {
        self.variants.by_kind.get(kind).unwrap_or(self)
    }

    pub(crate) fn named_scopes(&self) -> impl Iterator<Item = &String> {
        self.variants.by_scope.iter().flat_map(|(scopes, _)| scopes)
    }

    pub(super) fn with_checked_variants(mut self) -> Result<Self> {
        let Variants { by_scope, by_kind, .. } = std::mem::take(&mut self.variants);

        let policies = by_kind.values().map(|rules| rules.policy.clone());
        let policies: Arc<[_]> = policies.flat_map(|own| [own, self.policy.clone()]).collect();
        for (kind, rules) in by_kind {
            Field::OwnerKind.text(&kind)?;
            if !rules.variants.by_kind.is_empty() {
                return Err(InvalidInput::NestedRules.into());
            }
            must_equal(Field::Retention, &rules.retention, &self.retention)?;
            must_equal(Field::RequestLifetime, &rules.request_lifetime, &self.request_lifetime)?;
            let mut rules = self.variant(rules)?;
            rules.variants.kinds_policies.clone_from(&policies);
            self.variants.by_kind.insert(kind, rules);
        }
        self.variants.kinds_policies = policies;

        for (scopes, rules) in by_scope {
            if scopes.is_empty() {
                return Err(InvalidInput::Empty(Field::Scope).into());
            }
            for scope in &scopes {
                Field::Scope.text(scope)?;
                if self.named_scopes().any(|known| known == scope) {
                    return Err(InvalidInput::RepeatedScope(scope.clone()).into());
                }
            }
            let mut kinds = self.variants.by_kind.keys();
            if let Some(kind) = kinds.find(|kind| !rules.variants.by_kind.contains_key(*kind)) {
                return Err(InvalidInput::KindLeftOut(kind.clone()).into());
            }
            let rules = self.variant(rules)?;
            self.variants.by_scope.push((scopes, rules));
        }
        Ok(self)
    }

    fn variant(&self, rules: Self) -> Result<Self> {
        if !rules.variants.by_scope.is_empty() {
            return Err(InvalidInput::NestedRules.into());
        }
        must_equal(Field::KeyOptions, &rules.key_scheme(), &self.key_scheme())?;
        rules.checked()
    }
}

fn must_equal<T: PartialEq>(field: Field, one: &T, other: &T) -> Result<(), InvalidInput> {
    if one == other { Ok(()) } else { Err(InvalidInput::MustNotDiffer(field)) }
}
