//! One way of reading a part of a name as the beginning of a listed word.

use super::tree::ROOT;
use super::unit::{Guise, Reading, Role, Unit};

/// These letters are often doubled in ordinary spelling. So `Annalisa` is not a stretched `anal`, and `Good` is not
/// `god`.
const OFTEN_DOUBLED: &str = "abcdefgiklmnoprstz";

/// Nobody reads a word with more than this many units between its letters, and searching for it would take quadratic
/// time.
const MOST_PASSED: u8 = 32;

/// What a reading has to assume. The more it assumes, the more of the name a match must cover.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Doubts(u8);

impl Doubts {
    /// Some unit is not read as it is spelt.
    pub(super) const DISGUISED: Self = Self(1);
    /// An accent is left out.
    pub(super) const BARE: Self = Self(1 << 1);
    /// A letter is doubled, as it is in many names.
    pub(super) const DOUBLE: Self = Self(1 << 2);
    /// One letter is read as two, as when m is read as rn.
    pub(super) const SPLIT: Self = Self(1 << 3);
    /// An rn after a vowel is read as m, although ordinary words such as `burn` and `morning` have that pair.
    pub(super) const JOINED: Self = Self(1 << 4);
    /// A digit has been skipped since the last letter.
    pub(super) const BROKEN_NUMBER: Self = Self(1 << 5);

    pub(super) fn has(self, doubt: Self) -> bool {
        self.0 & doubt.0 != 0
    }

    pub(super) fn and(self, doubt: Self) -> Self {
        Self(self.0 | doubt.0)
    }

    fn without(self, doubt: Self) -> Self {
        Self(self.0 & !doubt.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Trail {
    /// The first unit.
    pub(super) start: usize,
    /// The first unit that it has not read.
    pub(super) end: usize,
    pub(super) node: u32,
    /// The last letter that was read, and how often it has been repeated since, up to twice.
    last: char,
    repeats: u8,
    /// How many fillers and repeats the trail has skipped.
    passed: u8,
    doubts: Doubts,
}

impl Trail {
    pub(super) fn starting_at(start: usize) -> Self {
        Self {
            start,
            end: start,
            node: ROOT,
            last: '\0',
            repeats: 0,
            passed: 0,
            doubts: Doubts::default(),
        }
    }

    pub(super) fn doubts(self) -> Doubts {
        let is_ordinary_double = self.repeats == 1 && OFTEN_DOUBLED.contains(self.last);
        if is_ordinary_double { self.doubts.and(Doubts::DOUBLE) } else { self.doubts }
    }

    /// The trail after reading a unit as the word's next letter, which leads to `node`.
    #[inline]
    pub(super) fn reading(self, unit: &Unit, reading: &Reading, node: u32) -> Option<Self> {
        let doubts = self.doubts().and(match reading.guise {
            Guise::Spelling => Doubts::default(),
            Guise::Look => Doubts::DISGUISED,
            Guise::Split => Doubts::DISGUISED.and(Doubts::SPLIT),
            Guise::Bare => Doubts::DISGUISED.and(Doubts::BARE),
        });
        let doubts = match unit.role {
            // 420 is not in 40210.
            Role::Digit
                if reading.guise == Guise::Spelling && doubts.has(Doubts::BROKEN_NUMBER) =>
            {
                return None;
            }
            Role::Digit => doubts,
            _ => doubts.without(Doubts::BROKEN_NUMBER),
        };
        Some(Self { end: self.end + 1, node, last: reading.last, repeats: 0, doubts, ..self })
    }

    /// The trail after reading two units as the one letter that they look like together.
    pub(super) fn joining(self, letter: char, doubts: Doubts, node: u32) -> Self {
        let doubts =
            self.doubts().and(doubts).and(Doubts::DISGUISED).without(Doubts::BROKEN_NUMBER);
        Self { end: self.end + 2, node, last: letter, repeats: 0, doubts, ..self }
    }

    #[inline]
    pub(super) fn repeating(self, unit: &Unit, reading: &Reading) -> Option<Self> {
        let doubt = match reading.guise {
            _ if reading.last != self.last || !reading.is_one_letter || !unit.is_letter() => {
                return None;
            }
            Guise::Spelling => Doubts::default(),
            Guise::Bare => Doubts::BARE,
            Guise::Look | Guise::Split => return None,
        };
        Self { repeats: (self.repeats + 1).min(2), doubts: self.doubts.and(doubt), ..self }
            .past_one()
    }

    #[inline]
    pub(super) fn passing_over(self, unit: &Unit) -> Option<Self> {
        let doubt = match unit.role {
            _ if !unit.is_filler(self.last) => return None,
            Role::Digit => Doubts::BROKEN_NUMBER,
            Role::Accent => Doubts::BARE,
            _ => Doubts::default(),
        };
        Self { doubts: self.doubts.and(doubt), ..self }.past_one()
    }

    fn past_one(self) -> Option<Self> {
        (self.passed < MOST_PASSED).then_some(Self {
            end: self.end + 1,
            passed: self.passed + 1,
            ..self
        })
    }
}
