//! What a name is: its display form, its keys and the policy that makes them.
//!
//! Nothing here needs a database, so with `default-features = false` a game's client can use it too.
//! A [`NamePolicy`] turns what a player typed into a [`Name`], or
//! into a [`NameError`] that says what to change. Two names conflict when either key is equal.
//!
//! ```
//! use name_registry::name::NamePolicy;
//!
//! let policy = NamePolicy::default();
//! let name = policy.parse("  Knight   One ")?;
//! assert_eq!(name.display(), "Knight One");
//!
//! // Another spelling of the same name, then another name that looks the same.
//! assert_eq!(policy.parse("KNIGHT ONE")?.name_key(), name.name_key());
//! assert_eq!(policy.parse("Knight 0ne")?.look_key(), name.look_key());
//!
//! let refusal = policy.parse("Kni\u{200B}ght").unwrap_err();
//! assert_eq!(refusal.code(), "invisible_character");
//! # Ok::<(), name_registry::name::NameError>(())
//! ```

#![cfg_attr(
    not(feature = "__database"),
    allow(
        dead_code,
        unused_imports,
        reason = "only the registry uses readings, keyboards and placeholders"
    )
)]

mod automaton;
mod builder;
mod disguise;
mod error;
mod fast;
mod hangul;
pub(crate) mod keyboard;
mod keyed;
mod length;
mod mark_order;
mod mixing;
mod options;
mod pattern;
mod plain;
mod policy;
mod scheme;
mod script;
mod tables;
pub(crate) mod tags;
pub(crate) mod typing;
mod unicode;
mod validate;
mod words;

pub use builder::{NamePolicyBuilder, PolicyError};
pub(crate) use disguise::Readings;
pub use error::{CharacterAt, NameError};
pub use keyed::Name;
pub use length::{Length, LengthUnit};
pub use policy::NamePolicy;
pub use scheme::{Case, KeyScheme, LookAlikes, Normalization, Separators};
pub use script::Script;
pub use tags::Tags;
pub use validate::Permission;
#[cfg(feature = "serde")]
pub(crate) use words::List;
pub(crate) use words::Screen;
pub use words::{Accents, Match, Matching, WordList, WordListError, WordRules, WordRulesBuilder};

#[cfg(feature = "serde")]
pub use crate::config::WithWords;

/// The longest input that any policy accepts, in bytes of UTF-8.
pub const MAX_NAME_BYTES: usize = 512;

/// The longest key, in bytes, so that every key fits in a database index entry.
const MAX_KEY_BYTES: usize = 1024;

/// Marks a placeholder such as `Player#k7x2q9fdb`, or a tag. No policy lets it into a name otherwise.
pub(crate) const PLACEHOLDER_MARK: char = '#';
