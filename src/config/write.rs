//! Writing rules as the file has them.

use serde::ser::SerializeMap as _;
use serde::{Serialize, Serializer};

use crate::name::{Length, NamePolicy, Tags};

/// Serialises a policy, rules or a registry together with their word lists, which are otherwise left out. The lists can
/// be long, and anyone who has them can work out how to avoid them.
///
/// ```
/// use name_registry::name::{Match, NamePolicy, WithWords, WordRules};
///
/// let words = WordRules::builder().reserve(Match::Token, ["gm"]).build()?;
/// let on_the_server = NamePolicy::builder().words(words).build()?;
///
/// let in_the_client: NamePolicy = serde_json::from_str(&serde_json::to_string(&WithWords(&on_the_server))?)?;
/// assert_eq!(in_the_client.parse("GM Kim").unwrap_err().code(), "reserved_word");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WithWords<'a, T>(pub &'a T);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Words {
    LeftOut,
    Included,
}

/// A value that is being serialised, and whether its policies include their word lists.
pub(super) struct Written<'a, T>(pub(super) &'a T, pub(super) Words);

macro_rules! serialize_with_or_without_words {
    ($($(#[$attribute:meta])* $type:ty,)*) => {$(
        $(#[$attribute])*
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Written(self, Words::LeftOut).serialize(serializer)
            }
        }

        $(#[$attribute])*
        impl Serialize for WithWords<'_, $type> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Written(self.0, Words::Included).serialize(serializer)
            }
        }
    )*};
}

serialize_with_or_without_words! {
    /// The output has every option except the host's own checks, which are code. To include the word lists, use
    /// [`WithWords`].
    NamePolicy,
    #[cfg(feature = "__database")]
    crate::Rules,
    #[cfg(feature = "__database")]
    crate::PgNameRegistry,
    #[cfg(feature = "__async")]
    crate::AsyncPgNameRegistry,
}

impl Serialize for Written<'_, NamePolicy> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self(policy, words), scheme) = (self, self.0.key_scheme());
        let mut table = serializer.serialize_map(None)?;
        table.serialize_entry("length", &LengthFields::from(policy.length()))?;
        if let Some(scripts) = policy.scripts() {
            table.serialize_entry("scripts", &scripts)?;
        }
        // Left out by default, so that a client of an earlier release can still read the policy.
        if policy.mixed_scripts() == crate::name::Permission::Allowed {
            table.serialize_entry("mixed_scripts", &policy.mixed_scripts())?;
        }
        table.serialize_entry("spaces", &policy.spaces())?;
        table.serialize_entry("punctuation", &String::from_iter(policy.punctuation()))?;
        table.serialize_entry("loose_jamo", &policy.loose_jamo())?;
        table.serialize_entry("extra_characters", &String::from_iter(policy.extra_characters()))?;
        if let Some(tags) = policy.tags() {
            table.serialize_entry("tags", &TagFields::from(tags))?;
        }
        table.serialize_entry("case", &scheme.case)?;
        table.serialize_entry("normalization", &scheme.normalization)?;
        table.serialize_entry("separators", &scheme.separators)?;
        table.serialize_entry("look_alikes", &scheme.look_alikes)?;
        if *words == Words::Included {
            table.serialize_entry("words", &policy.words())?;
        }
        table.end()
    }
}

#[derive(Serialize)]
struct LengthFields {
    min: usize,
    max: usize,
    unit: crate::name::LengthUnit,
    or_one_syllable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_utf8_bytes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_utf16_units: Option<usize>,
}

impl From<Length> for LengthFields {
    fn from(length: Length) -> Self {
        let Length { min, max, unit, max_utf8_bytes, max_utf16_units, .. } = length;
        let or_one_syllable = length.takes_one_syllable();
        Self { min, max, unit, or_one_syllable, max_utf8_bytes, max_utf16_units }
    }
}

#[derive(Serialize)]
struct TagFields {
    digits: usize,
    or_chosen: bool,
}

impl From<Tags> for TagFields {
    fn from(tags: Tags) -> Self {
        Self { digits: tags.digits(), or_chosen: tags.can_be_chosen() }
    }
}
