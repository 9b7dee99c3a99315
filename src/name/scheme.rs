//! The options that decide how keys are made.

use std::fmt;

/// Whether `Bob` and `BOB` are one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Case {
    /// They are one name, by full case folding. Turkish `ı` and `İ` count as `i`.
    #[default]
    Insensitive,
    /// Two names. Neither key folds case.
    Sensitive,
}

/// Whether `Ｋ` and `K` are one letter in the name key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Normalization {
    /// One letter: width and other compatibility variants are merged.
    #[default]
    Nfkc,
    /// Two letters. They remain look-alikes unless [`LookAlikes::Off`] is chosen too.
    Nfc,
}

/// Whether `Knight_One` and `KnightOne` are two names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Separators {
    /// Two names.
    #[default]
    Significant,
    /// One name: both keys leave out spaces and `- _ . ' ’ ‘ · ・`.
    Ignored,
}

/// Which names that look the same conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum LookAlikes {
    /// All that Unicode lists as confusable, and a few Korean ones.
    #[default]
    On,
    /// The same, except that `rn` and `m` differ, so `Arnie` and `Amie` can both exist.
    ExceptRn,
    /// None: the look key equals the name key.
    Off,
}

/// How a policy makes keys. Keys are comparable only within one scheme, so each namespace records
/// its scheme as the text of [`KeyScheme::as_str`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeyScheme {
    pub(crate) normalization: Normalization,
    pub(crate) case: Case,
    pub(crate) separators: Separators,
    pub(crate) look_alikes: LookAlikes,
}

/// Expands to nested matches that end in one `concat!` for each combination of options.
macro_rules! scheme_text {
    ($text:expr;) => { $text };
    ($text:expr; $option:expr => { $($value:path => $part:literal),* } $($rest:tt)*) => {
        scheme_text!(@match $text; $option; [$($value => $part),*]; [$($rest)*])
    };
    (@match $text:expr; $option:expr; [$($value:path => $part:literal),*]; $rest:tt) => {
        match $option { $($value => scheme_text!(@next concat!($text, "/", $part); $rest),)* }
    };
    (@next $text:expr; [$($rest:tt)*]) => { scheme_text!($text; $($rest)*) };
}

impl KeyScheme {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..24).map(|index: usize| Self {
            normalization: [Normalization::Nfkc, Normalization::Nfc][index % 2],
            case: [Case::Insensitive, Case::Sensitive][index / 2 % 2],
            separators: [Separators::Significant, Separators::Ignored][index / 4 % 2],
            look_alikes: [LookAlikes::On, LookAlikes::ExceptRn, LookAlikes::Off][index / 8],
        })
    }

    /// A stable text that names the Unicode version, the revision of the key pipeline and each
    /// option. Equal texts mean equal keys, in every release.
    ///
    /// ```
    /// use name_registry::name::NamePolicy;
    ///
    /// let scheme = NamePolicy::default().key_scheme();
    /// assert_eq!(scheme.as_str(), "u16/r1/nfkc/fold/sep/look");
    /// ```
    pub fn as_str(self) -> &'static str {
        scheme_text! {
            "u16/r1";
            self.normalization => { Normalization::Nfkc => "nfkc", Normalization::Nfc => "nfc" }
            self.case => { Case::Insensitive => "fold", Case::Sensitive => "case" }
            self.separators => { Separators::Significant => "sep", Separators::Ignored => "nosep" }
            self.look_alikes => {
                LookAlikes::On => "look", LookAlikes::ExceptRn => "look-rn", LookAlikes::Off => "nolook"
            }
        }
    }
}

impl fmt::Display for KeyScheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
