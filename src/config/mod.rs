//! Reading and writing rules, in any format of serde's that describes itself.
//! `docs/configuration.md` lists the fields.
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

/// A value that is built as soon as it is read, so that its error has its place in the file.
struct Built<S: Settings>(S::Value);

impl<'de, S: Settings> Deserialize<'de> for Built<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        S::deserialize(deserializer)?.build().map(Self).map_err(D::Error::custom)
    }
}

/// Few formats say which field an error is in, so this does.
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
    /// Each field is named as its `with_` method is, and what is left out has its default.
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
    /// Each field is named as its method of the builder is, and what is left out comes from `preset`.
    crate::NamePolicy => policy::PolicySettings,
    /// A list can name a file, which is then read. So deserialise only what you trust.
    crate::name::WordRules => words::WordSettings,
}
