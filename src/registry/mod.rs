//! The two registries. Each capability adds its methods to both with `operations!`.

mod operations;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use self::operations::{both_ways, operations, start};
use crate::types::{Field, InvalidInput, Namespace, Result, Rules};

/// The name registry on PostgreSQL. It holds only rules, so it is cheap to clone and to share.
///
/// Its methods take a diesel connection, pooled or not, and join its transaction if it has one. Unless it
/// says otherwise, a method is one round trip. For the [other drivers](crate::driver), turn it into an
/// `AsyncPgNameRegistry`.
///
/// Any method can fail with a database [`Error`](crate::Error), and with
/// [`InvalidInput`] for an argument outside its limits. Any write with a
/// request id can be refused as a mismatch, or because the namespace is paused.
#[derive(Debug, Clone, Default)]
pub struct PgNameRegistry {
    pub(crate) rulebook: Arc<Rulebook>,
}

impl PgNameRegistry {
    /// A registry with these rules for every class. [`Default`] gives one with the default rules.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`] when a rule is outside its limits.
    pub fn new(rules: Rules) -> Result<Self> {
        let others = rules.checked()?;
        let rulebook = Rulebook { named: HashMap::new(), others, refuses_others: false };
        Ok(Self { rulebook: Arc::new(rulebook) })
    }

    /// Gives one class rules of its own.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`] when the class or a rule is outside its limits.
    pub fn with_class(mut self, class: &str, rules: Rules) -> Result<Self> {
        let class = Field::Class.text(class)?.to_owned();
        Arc::make_mut(&mut self.rulebook).named.insert(class, rules.checked()?);
        Ok(self)
    }

    /// Takes only the classes given to [`with_class`](Self::with_class). A misspelt class is then
    /// [`InvalidInput::UnknownClass`], and not a new namespace with other rules.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|_, conn, _, _| {
    /// let names = PgNameRegistry::default().with_class("guild", Rules::default())?.refusing_other_classes();
    /// assert!(names.check(conn, &Namespace::new("world-1", "giuld")?, "Night Watch").is_err());
    /// # Ok(()) }) }
    /// ```
    #[must_use]
    pub fn refusing_other_classes(mut self) -> Self {
        Arc::make_mut(&mut self.rulebook).refuses_others = true;
        self
    }

    /// The rules that apply in a namespace.
    pub fn rules(&self, namespace: &Namespace) -> &Rules {
        self.rulebook.rules(namespace)
    }
}

/// [`PgNameRegistry`] for the [async drivers](crate::driver), with the same methods and guarantees. Its
/// futures are `Send`.
///
/// A call whose future is dropped takes effect whole or not at all. Send its request id again to
/// learn which.
///
/// ```
/// # use name_registry::{AsyncPgNameRegistry, PgNameRegistry, Rules};
/// let names = AsyncPgNameRegistry::from(PgNameRegistry::new(Rules::default())?);
/// # Ok::<(), name_registry::Error>(())
/// ```
#[cfg(feature = "__async")]
#[derive(Debug, Clone, Default)]
pub struct AsyncPgNameRegistry {
    pub(crate) rulebook: Arc<Rulebook>,
}

#[cfg(feature = "__async")]
impl AsyncPgNameRegistry {
    /// The rules that apply in a namespace.
    pub fn rules(&self, namespace: &Namespace) -> &Rules {
        self.rulebook.rules(namespace)
    }
}

#[cfg(feature = "__async")]
impl From<PgNameRegistry> for AsyncPgNameRegistry {
    fn from(registry: PgNameRegistry) -> Self {
        Self { rulebook: registry.rulebook }
    }
}

/// The rules of every class.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rulebook {
    pub(crate) named: HashMap<String, Rules>,
    /// Also for a call that concerns no one namespace.
    pub(crate) others: Rules,
    pub(crate) refuses_others: bool,
}

impl Rulebook {
    pub(crate) fn rules(&self, namespace: &Namespace) -> &Rules {
        self.named.get(namespace.class()).unwrap_or(&self.others)
    }

    /// Every namespace that a host names passes here.
    pub(crate) fn admit<'a>(
        &self,
        namespaces: impl IntoIterator<Item = &'a Namespace>,
    ) -> Result<(), InvalidInput> {
        let is_unknown = |class: &&str| self.refuses_others && !self.named.contains_key(*class);
        match namespaces.into_iter().map(Namespace::class).find(is_unknown) {
            Some(class) => Err(InvalidInput::UnknownClass(class.to_owned())),
            None => Ok(()),
        }
    }
}
