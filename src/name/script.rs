//! Scripts, and which of them may share a name.

macro_rules! scripts {
    ($($script:ident $code:literal),* $(,)?) => {
        /// A script that a policy can allow: those that Unicode 16 recommends for identifiers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum Script {
            /// Only the letters A to Z and a to z. [`Script::Latin`] includes them.
            Ascii,
            $(#[doc = concat!("ISO 15924 `", $code, "`.")] $script,)*
        }

        const SCRIPTS: &[Script] = &[Script::Ascii, $(Script::$script),*];

        #[cfg(test)]
        impl Script {
            pub(super) fn from_code(code: &str) -> Option<Self> {
                match code {
                    $($code => Some(Self::$script),)*
                    _ => None,
                }
            }
        }
    };
}

// The order gives each script its bit in the generated tables.
scripts! {
    Arabic "Arab", Armenian "Armn", Bengali "Beng", Bopomofo "Bopo", Cyrillic "Cyrl",
    Devanagari "Deva", Ethiopic "Ethi", Georgian "Geor", Greek "Grek", Gujarati "Gujr",
    Gurmukhi "Guru", Han "Hani", Hangul "Hang", Hebrew "Hebr", Hiragana "Hira", Kannada "Knda",
    Katakana "Kana", Khmer "Khmr", Lao "Laoo", Latin "Latn", Malayalam "Mlym", Myanmar "Mymr",
    Oriya "Orya", Sinhala "Sinh", Tamil "Taml", Telugu "Telu", Thaana "Thaa", Thai "Thai",
    Tibetan "Tibt",
}

/// A set of scripts, one bit each. The top bit stands for every script that [`Script`] lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ScriptSet(pub(super) u32);

impl ScriptSet {
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const ALL: Self = Self(u32::MAX);

    const KOREAN: Self = Self::of(Script::Hangul);
    const JAPANESE: Self = Self::of(Script::Hiragana);
    const CHINESE: Self = Self::of(Script::Bopomofo);
    pub(super) const EAST_ASIAN: Self = Self::KOREAN.or(Self::JAPANESE).or(Self::CHINESE);
    pub(super) const RIGHT_TO_LEFT: Self =
        Self::of(Script::Arabic).or(Self::of(Script::Hebrew)).or(Self::of(Script::Thaana));
    pub(super) const THAI_AND_LAO: Self = Self::of(Script::Thai).or(Self::of(Script::Lao));

    pub(super) const fn of(script: Script) -> Self {
        Self(1 << script as u32)
    }

    pub(super) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// ASCII letters are Latin too, and still of one script.
    pub(super) const fn is_one_script(self) -> bool {
        (self.0 & !Self::of(Script::Ascii).0).is_power_of_two()
    }

    pub(super) const fn contains(self, script: Script) -> bool {
        !self.and(Self::of(script)).is_empty()
    }

    /// `None` for the set of all scripts.
    pub(super) fn listed(self) -> Option<Vec<Script>> {
        (self != Self::ALL)
            .then(|| SCRIPTS.iter().copied().filter(|it| self.contains(*it)).collect())
    }

    /// The writing systems that a character of these scripts can be part of. A name's mix of scripts is allowed if all
    /// its characters have a writing system in common. Korean, Japanese and Chinese writing each include Han and Latin.
    /// Each of the three uses the bit of the script that only it has, such as Hangul for Korean.
    pub(super) const fn writings(self) -> Self {
        if self.is_empty() {
            Self::ALL
        } else if self.contains(Script::Latin) || self.contains(Script::Han) {
            self.or(Self::EAST_ASIAN)
        } else if self.contains(Script::Katakana) {
            self.or(Self::JAPANESE)
        } else {
            self
        }
    }
}

impl FromIterator<Script> for ScriptSet {
    fn from_iter<I: IntoIterator<Item = Script>>(scripts: I) -> Self {
        scripts.into_iter().map(Self::of).fold(Self::EMPTY, Self::or)
    }
}
