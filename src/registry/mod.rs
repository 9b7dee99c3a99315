//! The two registries. Each capability adds its methods to both with `operations!`.

mod operations;
mod rulebook;

use std::sync::Arc;

pub(crate) use self::operations::{both_ways, operations, start};
pub(crate) use self::rulebook::Rulebook;
use crate::types::{Field, Id, InvalidInput, Namespace, Result, Rules};

/// The name registry on PostgreSQL. It holds only rules, so it is cheap to clone and to share.
///
/// Its methods take a diesel connection, pooled or not, and join its transaction if it has one. A method takes one
/// round trip, unless its docs say otherwise. For the [other drivers](crate::driver), convert the registry into an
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
    /// A registry with these rules for every class. [`Default`] gives a registry with the default rules.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`] when a rule is outside its limits.
    pub fn new(rules: Rules) -> Result<Self> {
        let rulebook = Rulebook { others: rules.checked()?.into(), ..Rulebook::default() };
        Ok(Self { rulebook: Arc::new(rulebook) })
    }

    /// Gives one class rules of its own.
    ///
    /// # Errors
    ///
    /// [`InvalidInput`] when the class or a rule is outside its limits.
    pub fn with_class(mut self, class: &str, rules: Rules) -> Result<Self> {
        let class = Field::Class.text(class)?.to_owned();
        Arc::make_mut(&mut self.rulebook).named.insert(class, rules.checked()?.into());
        self.rulebook.check_named_scopes()?;
        Ok(self)
    }

    /// Accepts only the classes given to [`with_class`](Self::with_class). A misspelt class is then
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

    /// Accepts only these scopes. A misspelt scope is then [`InvalidInput::UnknownScope`], and not a new world in which
    /// every name is free. Each call adds to the list. If you read the history of a world that was merged, list that
    /// world too.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|_, conn, _, _| {
    /// let names = PgNameRegistry::default().with_scopes(["w1", "w2"])?;
    /// assert!(names.check(conn, &Namespace::new("wl", "character")?, "Arin").is_err());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidInput`] for an empty list, for a scope outside its limits, or when the rules name a
    /// scope that is not listed.
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item = impl Into<Id>>) -> Result<Self> {
        let listed =
            Arc::make_mut(Arc::make_mut(&mut self.rulebook).scopes.get_or_insert_default());
        for scope in scopes {
            listed.insert(scope.into().checked(Field::Scope)?.to_owned());
        }
        if listed.is_empty() {
            return Err(InvalidInput::Empty(Field::Scope).into());
        }
        self.rulebook.check_named_scopes()?;
        Ok(self)
    }
}

macro_rules! reading_rules {
    ($registry:ty) => {
        impl $registry {
            /// The rules that apply in a namespace.
            pub fn rules(&self, namespace: &Namespace) -> &Rules {
                self.rulebook.rules(namespace)
            }

            /// The same registry, but a call that names no owner uses the [rules of this kind](Rules::with_kind_rules).
            /// Those calls are `check`, `suggest`, `hold`, `explain` and `rules`.
            #[must_use]
            pub fn for_kind(&self, kind: &str) -> Self {
                let kind = Some(kind.to_owned());
                Self { rulebook: Arc::new(Rulebook { kind, ..Rulebook::clone(&self.rulebook) }) }
            }
        }
    };
}

reading_rules!(PgNameRegistry);
#[cfg(feature = "__async")]
reading_rules!(AsyncPgNameRegistry);

/// [`PgNameRegistry`] for the [async drivers](crate::driver), with the same methods and guarantees. Its
/// futures are `Send`.
///
/// A call whose future is dropped takes effect completely or not at all. To find out which, send the request again with
/// the same id.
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
impl From<PgNameRegistry> for AsyncPgNameRegistry {
    fn from(registry: PgNameRegistry) -> Self {
        Self { rulebook: registry.rulebook }
    }
}
