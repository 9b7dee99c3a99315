//! A name or a listed word as a sequence of units, and where its words and numbers begin and end.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization as _;

use super::Accents;
use super::unit::{Role, Unit, bare, folded, is_hangul_key};
use crate::name::plain;
use crate::name::scheme::KeyScheme;
use crate::name::unicode::{Kind, Properties, is_vowel_point};

/// A word of at least this many letters is seldom found by chance.
pub(super) const LONG_WORD: usize = 6;

pub(super) struct Letters {
    pub(super) units: Vec<&'static Unit>,
}

/// For a listed word.
impl Letters {
    pub(super) fn spells_something(&self) -> bool {
        self.units
            .iter()
            .any(|unit| matches!(Properties::of(unit.base).kind, Kind::Letter | Kind::Digit))
    }

    /// The first symbol that a name must have to match this word.
    pub(super) fn first_symbol(&self) -> Option<char> {
        self.required().find(|unit| unit.role == Role::Symbol).map(|unit| unit.base)
    }

    pub(super) fn unusual_symbol(&self) -> Option<char> {
        self.units
            .iter()
            .find(|unit| unit.role == Role::Symbol && !unit.is_separator())
            .map(|unit| unit.base)
    }

    /// The units that a name must have to match this word. A single separator between two letters or digits is not
    /// required. Any other symbol is required, because otherwise `s&m` would be found in `Smith`.
    pub(super) fn required(&self) -> impl Iterator<Item = &Unit> {
        let spells = |at: Option<usize>| {
            at.and_then(|at| self.units.get(at))
                .is_some_and(|it| !matches!(it.role, Role::Space | Role::Symbol))
        };
        let only_separates = move |at: usize, unit: &Unit| {
            unit.role == Role::Space
                || (unit.is_separator() && spells(at.checked_sub(1)) && spells(Some(at + 1)))
        };
        self.units
            .iter()
            .enumerate()
            .filter(move |(at, unit)| !only_separates(*at, unit))
            .map(|(_, unit)| *unit)
    }

    /// The length in letters or, for Hangul, in key presses.
    pub(super) fn length(&self) -> usize {
        self.required()
            .filter(|unit| unit.role != Role::Accent)
            .map(|unit| unit.spelling.nfc().count())
            .sum()
    }

    /// The forms in which a listed word is searched for: its spelling and, outside ASCII, how it looks in either case.
    /// Unless its accents are significant, the forms have no vowel points, and the forms of a long word have no
    /// accents.
    pub(super) fn forms(&self, accents: Accents) -> Vec<String> {
        let look = |letters: &Self| letters.required().map(|unit| folded(&unit.look)).collect();
        let mut forms =
            vec![self.required().map(|unit| folded(&unit.spelling)).collect::<String>()];
        if !forms[0].is_ascii() && !forms[0].contains(is_hangul_key) {
            let as_listed: String = self.units.iter().map(|unit| unit.base).collect();
            forms.extend([
                look(&Self::of(&plain::fold(&as_listed, KeyScheme::default()))),
                look(self),
            ]);
            // More Cyrillic and Greek letters look Latin as capitals.
            if !forms[0].contains(|letter: char| letter.is_ascii_alphabetic()) {
                forms.push(look(&Self::of(&as_listed.to_uppercase())));
            }
        }
        if accents == Accents::Ignored {
            let is_long = self.length() >= LONG_WORD;
            for form in &mut forms {
                *form = if is_long { bare(form) } else { form.replace(is_vowel_point, "") };
            }
        }
        forms.dedup();
        forms
    }
}

impl Letters {
    pub(super) fn of(display: &str) -> Self {
        Self { units: display.chars().filter_map(Unit::of).collect() }
    }

    /// The spelling of each unit, for matching an allowed word. It differs from the name key only in keeping the
    /// dotless ı apart from i.
    pub(super) fn strictly(&self) -> impl Iterator<Item = &str> {
        self.units.iter().map(|unit| if unit.base == 'ı' { "ı" } else { &unit.spelling })
    }

    pub(super) fn has_letter(&self, span: Range<usize>) -> bool {
        self.units[span].iter().any(|unit| unit.is_letter())
    }

    /// Whether the unit is in a script that attaches endings to its words without a space.
    pub(super) fn is_wide(&self, at: usize) -> bool {
        Properties::of(self.units[at].base).has(Properties::WIDE)
    }

    /// Whether the span goes from one word of a phrase into the next, as in `Boo Bear`, `Boo_Bear` and `Boo7Bear`.
    /// Separators that only spell one word out do not count. That is the case if there are several gaps, or an
    /// underscore after a word's first letter.
    pub(super) fn crosses_words(&self, span: Range<usize>) -> bool {
        let gaps: Vec<_> = span
            .clone()
            .filter(|at| self.units[*at].is_separator() || self.units[*at].role == Role::Digit)
            .collect();
        let is_one_gap = gaps.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        let is_a_break = |&at: &usize| {
            let is_spelt_out = at == span.start + 1 && self.is_word_edge(span.start);
            let is_closing_number =
                self.number_at(at).is_some_and(|number| self.closes_word(&number));
            at + 1 < span.end
                && (self.starts_title(at + 1)
                    || is_closing_number
                    || (self.units[at].base == '_' && !is_spelt_out))
        };
        gaps.iter().any(|at| self.units[*at].role == Role::Space)
            || (is_one_gap && gaps.last().is_some_and(is_a_break))
    }

    /// Whether one letter or syllable lies on both sides of this place.
    pub(super) fn is_inside_letter(&self, at: usize) -> bool {
        matches!(self.units[at.saturating_sub(1)..], [before, after, ..] if at > 0 && after.continues(before))
    }

    /// Whether a word starts or ends just before this unit.
    pub(super) fn is_word_edge(&self, at: usize) -> bool {
        let before =
            self.units[..at].iter().rfind(|unit| !matches!(unit.role, Role::Accent | Role::Mark));
        let (Some(before), Some(after)) = (before, self.units.get(at)) else {
            return true;
        };
        match (before.role, after.role) {
            (Role::Digit, Role::Digit) => false,
            (Role::Letter(a), Role::Letter(b)) => {
                let script_changes = !a.is_empty() && !b.is_empty() && a.and(b).is_empty();
                // The K of both darkKnight and GMKnight.
                script_changes || after.is_capital && (!before.is_capital || self.starts_title(at))
            }
            _ => true,
        }
    }

    /// Whether a capital and a small letter start here.
    fn starts_title(&self, at: usize) -> bool {
        matches!(&self.units[at..], [first, next, ..] if first.is_capital && next.role == first.role && !next.is_capital)
    }

    /// The run of digits that this unit is in, if it is a digit.
    pub(super) fn number_at(&self, at: usize) -> Option<Range<usize>> {
        let is_digit = |unit: &&&Unit| unit.role == Role::Digit;
        let end = at + self.units[at..].iter().take_while(is_digit).count();
        (end > at).then(|| at - self.units[..at].iter().rev().take_while(is_digit).count()..end)
    }

    /// Whether a number ends its word, as in `Josh17`, `Josh17Kim` and `Josh17TV`.
    pub(super) fn closes_word(&self, number: &Range<usize>) -> bool {
        let is_after_small_letter =
            self.units[..number.start].last().is_some_and(|unit| !unit.is_capital);
        self.units
            .get(number.end)
            .is_none_or(|next| !next.is_letter() || (next.is_capital && is_after_small_letter))
            || self.starts_title(number.end)
    }

    /// Whether a number is a year, or a date as in `19940420`, `940420`, `20041994` and `04201994`.
    pub(super) fn is_date(&self, number: Range<usize>) -> bool {
        let digits: String = self.units[number].iter().map(|unit| &*unit.spelling).collect();
        let is_day = |month: u32, day: u32| (1..=12).contains(&month) && (1..=31).contains(&day);
        let is_year = |value: u32| (1930..2040).contains(&value);
        digits.parse().is_ok_and(|value: u32| {
            let [first, second, third, last] =
                [1_000_000, 10_000, 100, 1].map(|unit| value / unit % 100);
            match digits.len() {
                4 => is_year(value),
                6 => is_day(third, last),
                8 if is_year(value / 10_000) && is_day(third, last) => true,
                8 => is_year(value % 10_000) && (is_day(first, second) || is_day(second, first)),
                _ => false,
            }
        })
    }
}
