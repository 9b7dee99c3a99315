//! How long a name may be.

use std::fmt;
use std::ops::RangeInclusive;

use super::error::NameError;
use super::plain;
use super::unicode::{Kind, Properties};

/// The lengths that a policy accepts, measured on the display name.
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
    pub(crate) max_utf8_bytes: Option<usize>,
    pub(crate) max_utf16_units: Option<usize>,
}

/// What a [`Length`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum LengthUnit {
    /// Every code point counts one.
    CodePoints,
    /// Hangul, Han, kana and full-width forms count as two. Everything else, including half-width forms, counts as one.
    Weight,
    /// The bytes that [`Length::with_max_utf8_bytes`] limits.
    Utf8Bytes,
    /// The units that [`Length::with_max_utf16_units`] limits.
    Utf16Units,
}

impl Length {
    /// Every code point counts one.
    pub const fn code_points(range: RangeInclusive<usize>) -> Self {
        Self {
            min: *range.start(),
            max: *range.end(),
            unit: LengthUnit::CodePoints,
            one_syllable_is_enough: false,
            max_utf8_bytes: None,
            max_utf16_units: None,
        }
    }

    /// Hangul, Han, kana and full-width forms count two, as in most Korean games.
    pub const fn weighted(range: RangeInclusive<usize>) -> Self {
        Self { unit: LengthUnit::Weight, ..Self::code_points(range) }
    }

    /// Also accepts a name of one Han character or one Hangul syllable, whatever the minimum is.
    #[must_use]
    pub const fn or_one_syllable(mut self) -> Self {
        self.one_syllable_is_enough = true;
        self
    }

    /// Also limits the bytes of a name in UTF-8, for a field of a fixed size. Unlike the range,
    /// the limit includes a [tag](super::Tags) and its `#`.
    ///
    /// ```
    /// use name_registry::name::{Length, NamePolicy};
    ///
    /// let policy = NamePolicy::builder().length(Length::default().with_max_utf8_bytes(31)).build()?;
    /// assert!(policy.parse("Ekaterina Vasilyeva").is_ok());
    /// assert_eq!(policy.parse("Екатерина Васильева").unwrap_err().code(), "too_long");
    /// # Ok::<(), name_registry::name::PolicyError>(())
    /// ```
    #[must_use]
    pub const fn with_max_utf8_bytes(mut self, max: usize) -> Self {
        self.max_utf8_bytes = Some(max);
        self
    }

    /// Also limits the 16-bit units of a name in UTF-16, where a rare character such as `𠮷` takes two.
    /// Unlike the range, the limit includes a [tag](super::Tags) and its `#`.
    #[must_use]
    pub const fn with_max_utf16_units(mut self, max: usize) -> Self {
        self.max_utf16_units = Some(max);
        self
    }

    /// The limit in UTF-8 bytes, if there is one.
    pub const fn max_utf8_bytes(&self) -> Option<usize> {
        self.max_utf8_bytes
    }

    /// The limit in UTF-16 units, if there is one.
    pub const fn max_utf16_units(&self) -> Option<usize> {
        self.max_utf16_units
    }

    /// From the least length to the greatest.
    pub const fn range(&self) -> RangeInclusive<usize> {
        self.min..=self.max
    }

    /// What the range counts.
    pub const fn unit(&self) -> LengthUnit {
        self.unit
    }

    /// Whether [`or_one_syllable`](Self::or_one_syllable) was called.
    pub const fn takes_one_syllable(&self) -> bool {
        self.one_syllable_is_enough
    }

    /// Each maximum length, with its unit.
    fn limits(&self) -> impl Iterator<Item = (LengthUnit, usize)> {
        let limits = [
            (self.unit, Some(self.max)),
            (LengthUnit::Utf8Bytes, self.max_utf8_bytes),
            (LengthUnit::Utf16Units, self.max_utf16_units),
        ];
        limits.into_iter().filter_map(|(unit, max)| Some((unit, max?)))
    }

    /// The lengths for a text that will be followed by this many ASCII characters in the same field.
    pub(super) fn leaving_room_for(self, characters: usize) -> Self {
        let less = |max: usize| max.saturating_sub(characters);
        Self {
            max_utf8_bytes: self.max_utf8_bytes.map(less),
            max_utf16_units: self.max_utf16_units.map(less),
            ..self
        }
    }

    /// The unit of a limit that even the shortest allowed name would exceed, if there is such a limit.
    pub(super) fn limit_without_room(&self) -> Option<LengthUnit> {
        let least = |unit| match (self.unit, unit) {
            (LengthUnit::Weight, LengthUnit::Utf16Units) => self.min.div_ceil(2),
            _ => self.min,
        };
        self.limits().find(|&(unit, max)| max < least(unit)).map(|(unit, _)| unit)
    }

    /// How many ASCII characters fit after this text, as it is typed and as it is displayed.
    pub(super) fn room_after(&self, typed: &str) -> Option<usize> {
        let display = plain::display(typed);
        let room = |(unit, max): (LengthUnit, usize)| {
            let length = |text: &str| unit.measure(text, Tally::of_text(text));
            max.checked_sub(length(typed).max(length(&display)))
        };
        self.limits().map(room).min().flatten()
    }

    #[inline]
    fn is_enough(&self, length: usize, tally: Tally) -> bool {
        length >= self.min || self.one_syllable_is_enough && tally.is_one_syllable()
    }

    /// A quick check for the fast path, where every character is one unit in UTF-16.
    #[inline]
    pub(super) fn takes_in_basic_plane(&self, text: &str, tally: Tally) -> bool {
        let wide = if self.unit == LengthUnit::Weight { tally.wide() } else { 0 };
        let length = tally.code_points() + wide;
        length <= self.max
            && self.is_enough(length, tally)
            && self.max_utf8_bytes.is_none_or(|max| text.len() <= max)
            && self.max_utf16_units.is_none_or(|max| tally.code_points() <= max)
    }

    pub(super) fn check(&self, text: &str, tally: Tally) -> Result<(), NameError> {
        for (unit, max) in self.limits() {
            let length = unit.measure(text, tally);
            if length > max {
                return Err(NameError::TooLong { length, max, unit });
            }
        }
        match self.unit.measure(text, tally) {
            length if self.is_enough(length, tally) => Ok(()),
            length => Err(NameError::TooShort { length, min: self.min, unit: self.unit }),
        }
    }
}

impl LengthUnit {
    fn measure(self, text: &str, tally: Tally) -> usize {
        match self {
            Self::CodePoints => tally.code_points(),
            Self::Weight => tally.code_points() + tally.wide(),
            Self::Utf8Bytes => text.len(),
            Self::Utf16Units => text.encode_utf16().count(),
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
            Self::Utf8Bytes => "UTF-8 bytes",
            Self::Utf16Units => "UTF-16 units",
        })
    }
}

/// Four counts of a name's characters, of 16 bits each, so that one addition updates them all. No name has enough
/// characters to overflow from one count into the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally(u64);

impl Tally {
    /// A joiner is one code point and nothing else.
    pub(super) const JOINER: Self = Self(1);

    pub(super) const fn of(properties: Properties) -> Self {
        let wide = properties.has(Properties::WIDE) as u64;
        let syllable = properties.has(Properties::SYLLABLE) as u64;
        let spells = matches!(properties.kind, Kind::Letter | Kind::Digit) as u64;
        Self(1 | wide << 16 | syllable << 32 | spells << 48)
    }

    fn of_text(text: &str) -> Self {
        Self(text.chars().map(|c| Self::of(Properties::of(c)).0).fold(0, u64::saturating_add))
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
