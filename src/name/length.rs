//! How long a name may be.

use std::fmt;
use std::ops::RangeInclusive;

use super::error::NameError;
use super::unicode::{Kind, Properties};

/// The lengths that a policy takes, measured on the display name.
///
/// The default is `Length::code_points(2..=32).or_one_syllable()`.
///
/// ```
/// use name_registry::name::{Length, NamePolicy};
///
/// let policy = NamePolicy::builder().length(Length::weighted(4..=12)).build()?;
/// assert!(policy.parse("여섯글자이름").is_ok());
/// assert_eq!(policy.parse("여섯글자이름1").unwrap_err().code(), "too_long");
/// # Ok::<(), name_registry::name::PolicyError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub(crate) min: usize,
    pub(crate) max: usize,
    pub(crate) unit: LengthUnit,
    pub(crate) one_syllable_is_enough: bool,
}

/// What a [`Length`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum LengthUnit {
    /// Every code point counts one.
    CodePoints,
    /// Hangul, Han, kana and full-width forms count two; the rest, half-width forms included, one.
    Weight,
}

impl Length {
    /// Every code point counts one.
    pub const fn code_points(range: RangeInclusive<usize>) -> Self {
        Self {
            min: *range.start(),
            max: *range.end(),
            unit: LengthUnit::CodePoints,
            one_syllable_is_enough: false,
        }
    }

    /// Hangul, Han, kana and full-width forms count two, as in most Korean games.
    pub const fn weighted(range: RangeInclusive<usize>) -> Self {
        Self { unit: LengthUnit::Weight, ..Self::code_points(range) }
    }

    /// Also takes a name of one Han character or one Hangul syllable, whatever the minimum.
    #[must_use]
    pub const fn or_one_syllable(mut self) -> Self {
        self.one_syllable_is_enough = true;
        self
    }

    /// From the least length to the greatest.
    pub const fn range(&self) -> RangeInclusive<usize> {
        self.min..=self.max
    }

    /// What it counts.
    pub const fn unit(&self) -> LengthUnit {
        self.unit
    }

    /// Whether [`or_one_syllable`](Self::or_one_syllable) was called.
    pub const fn takes_one_syllable(&self) -> bool {
        self.one_syllable_is_enough
    }

    #[inline]
    fn measure(&self, tally: Tally) -> usize {
        match self.unit {
            LengthUnit::CodePoints => tally.code_points(),
            LengthUnit::Weight => tally.code_points() + tally.wide(),
        }
    }

    pub(super) fn room_after(&self, text: &str) -> Option<usize> {
        let length =
            text.chars().map(|character| self.measure(Tally::of(Properties::of(character))));
        self.max.checked_sub(length.sum())
    }

    #[inline]
    pub(super) fn takes(&self, tally: Tally) -> bool {
        let length = self.measure(tally);
        let exempt = self.one_syllable_is_enough && tally.is_one_syllable();
        length <= self.max && (length >= self.min || exempt)
    }

    pub(super) fn check(&self, tally: Tally) -> Result<(), NameError> {
        let Self { min, max, unit, .. } = *self;
        match self.measure(tally) {
            _ if self.takes(tally) => Ok(()),
            length if length > max => Err(NameError::TooLong { length, max, unit }),
            length => Err(NameError::TooShort { length, min, unit }),
        }
    }
}

impl Default for Length {
    fn default() -> Self {
        Self::code_points(2..=32).or_one_syllable()
    }
}

impl fmt::Display for LengthUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CodePoints => "characters",
            Self::Weight => "units (a wide character counts two)",
        })
    }
}

/// Four counts of a name's characters, 16 bits each, so that one addition advances them all.
/// No name has enough characters to carry from one count into the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally(u64);

impl Tally {
    pub(super) const fn of(properties: Properties) -> Self {
        let wide = properties.has(Properties::WIDE) as u64;
        let syllable = properties.has(Properties::SYLLABLE) as u64;
        let spells = matches!(properties.kind, Kind::Letter | Kind::Digit) as u64;
        Self(1 | wide << 16 | syllable << 32 | spells << 48)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.0 += other.0;
    }

    pub(super) fn times(self, times: u64) -> Self {
        Self(self.0 * times)
    }

    fn count(self, index: u32) -> usize {
        (self.0 >> (16 * index) & 0xFFFF) as usize
    }

    pub(super) fn code_points(self) -> usize {
        self.count(0)
    }

    fn wide(self) -> usize {
        self.count(1)
    }

    pub(super) fn syllables(self) -> usize {
        self.count(2)
    }

    fn is_one_syllable(self) -> bool {
        self.code_points() == 1 && self.syllables() == 1
    }

    pub(super) fn has_letter_or_digit(self) -> bool {
        self.count(3) > 0
    }
}
