//! Reading and writing rules, in any self-describing serde format, such as TOML or JSON. `docs/configuration.md` lists
//! the fields.
//!
//! Each type is built through its public builder, so the limits are written only there.

mod policy;
#[cfg(feature = "__database")]
mod registry;
#[cfg(feature = "__database")]
mod rules;
#[cfg(feature = "__database")]
mod time;
mod words;
mod write;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

pub use self::write::WithWords;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What a file says about a value.
trait Settings: DeserializeOwned {
    type Value;

    fn build(self) -> Result<Self::Value>;
}

/// A value that is built as soon as it is read, so that its error can say where in the file the value is.
struct Built<S: Settings>(S::Value);

impl<'de, S: Settings> Deserialize<'de> for Built<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        S::deserialize(deserializer)?.build().map(Self).map_err(D::Error::custom)
    }
}

/// Reads a value, and adds the path of the field to any error, because few formats do that themselves.
fn read<'de, S: Settings, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<S::Value, D::Error> {
    match serde_path_to_error::deserialize::<D, Built<S>>(deserializer) {
        Ok(Built(value)) => Ok(value),
        Err(error) if error.path().iter().len() == 0 => Err(error.into_inner()),
        Err(error) => Err(D::Error::custom(error)),
    }
}

macro_rules! deserialize_from {
    ($($(#[$attribute:meta])* $type:ty => $settings:ty,)*) => {$(
        $(#[$attribute])*
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                read::<$settings, D>(deserializer).map(Into::into)
            }
        }
    )*};
}

deserialize_from! {
    /// A table of `classes`, each with its [`Rules`](crate::Rules). Other classes are refused,
    /// unless `other_classes` has rules for them.
    #[cfg(feature = "__database")]
    crate::PgNameRegistry => registry::RegistrySettings,
    #[cfg(feature = "__async")]
    crate::AsyncPgNameRegistry => registry::RegistrySettings,
    /// Each field has the name of its `with_` method. A field that is left out has its default.
    ///
    /// ```
    /// let rules: name_registry::Rules = serde_json::from_str(r#"{ "cooldown": "30d" }"#)?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[cfg(feature = "__database")]
    crate::Rules => rules::RulesSettings,
    /// A duration such as `"14d"`, or a table with `from` and `to`.
    #[cfg(feature = "__database")]
    crate::HoldLength => time::HoldSettings,
    /// Each field has the name of its method in the builder. A field that is left out comes from `preset`.
    crate::NamePolicy => policy::PolicySettings,
    /// A list can name a file, and deserialising reads that file. So deserialise only input that you trust.
    crate::name::WordRules => words::WordSettings,
}
