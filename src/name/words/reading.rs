//! A name or a listed word, cut into the units that a match may not split.

use std::ops::Range;

use caseless::Caseless;
use unicode_normalization::char::compose;

use crate::name::fast;
use crate::name::plain;
use crate::name::scheme::KeyScheme;
use crate::name::script::ScriptSet;
use crate::name::unicode::{Kind, Properties};

/// A letter with its marks, a Hangul syllable however it was typed, a digit or a separator.
struct Unit {
    role: Role,
    /// The first character.
    base: char,
    /// Where its default keys lie in the reading's.
    spelling: Range<usize>,
    look: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Letter(ScriptSet),
    Digit,
    Space,
    Symbol,
}

/// One way of writing a reading down, to search in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The name key.
    Spelling,
    /// The look key.
    Look,
    /// The look key, with 3, 4, 5 and 7 as the letters e, a, s and t.
    DigitsAsLetters,
}

/// The units that a view leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Skip {
    Nothing,
    Separators,
    SeparatorsAndDigits,
}

pub(super) struct Reading {
    units: Vec<Unit>,
    spelling: String,
    look: String,
}

impl Reading {
    pub(super) fn of(display: &str) -> Self {
        let mut reading = Self {
            units: Vec::with_capacity(display.len()),
            spelling: String::with_capacity(display.len() * 2),
            look: String::with_capacity(display.len() * 2),
        };
        for character in display.chars() {
            if let Some([spelling, look]) = fast::keys_of(character, &mut [0; 4]) {
                reading.push(character, spelling, look);
            } else {
                let mut look = String::new();
                plain::push_look(character, KeyScheme::default(), &mut look);
                let spelling = plain::fold(&character.to_string(), KeyScheme::default());
                reading.push(character, &spelling, &look);
            }
        }
        reading
    }

    fn push(&mut self, character: char, spelling: &str, look: &str) {
        let Some(first) = spelling.chars().next() else {
            return;
        };
        let properties = Properties::of(character);
        let previous = self.spelling.chars().next_back();
        let composes = previous.and_then(|previous| compose(previous, first)).is_some();
        let (spelling_start, look_start) = (self.spelling.len(), self.look.len());
        self.spelling.push_str(spelling);
        self.look.push_str(look);

        match self.units.last_mut() {
            Some(unit) if composes || properties.kind == Kind::Mark => {
                let start = unit.spelling.start;
                if composes || fast::may_join_previous(character) {
                    let joined = plain::fold(&self.spelling[start..], KeyScheme::default());
                    self.spelling.replace_range(start.., &joined);
                }
                unit.spelling.end = self.spelling.len();
                unit.look.end = self.look.len();
            }
            _ => self.units.push(Unit {
                role: match properties.kind {
                    Kind::Letter | Kind::Mark => Role::Letter(properties.scripts),
                    Kind::Digit => Role::Digit,
                    Kind::WhiteSpace => Role::Space,
                    Kind::Symbol | Kind::Invisible | Kind::Unassigned => Role::Symbol,
                },
                base: character,
                spelling: spelling_start..self.spelling.len(),
                look: look_start..self.look.len(),
            }),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.units.iter().all(|unit| unit.role == Role::Space)
    }

    pub(super) fn spells_something(&self) -> bool {
        self.has_digit() || self.has_letter(0..self.units.len())
    }

    pub(super) fn has_digit(&self) -> bool {
        self.units.iter().any(|unit| unit.role == Role::Digit)
    }

    pub(super) fn has_letter(&self, span: Range<usize>) -> bool {
        self.units[span].iter().any(|unit| matches!(unit.role, Role::Letter(_)))
    }

    pub(super) fn has_letter_outside(&self, span: Range<usize>) -> bool {
        self.has_letter(0..span.start) || self.has_letter(span.end..self.units.len())
    }

    pub(super) fn has_space(&self, span: Range<usize>) -> bool {
        self.units[span].iter().any(|unit| unit.role == Role::Space)
    }

    /// Whether a word starts or ends just before this unit.
    pub(super) fn is_word_edge(&self, at: usize) -> bool {
        let before = at.checked_sub(1).map(|before| &self.units[before]);
        let (Some(before), Some(after)) = (before, self.units.get(at)) else {
            return true;
        };
        match (before.role, after.role) {
            (Role::Digit, Role::Digit) => false,
            (Role::Letter(a), Role::Letter(b)) => {
                let script_changes = !a.is_empty() && !b.is_empty() && a.and(b).is_empty();
                // The K of both darkKnight and GMKnight.
                let then_small = self
                    .units
                    .get(at + 1)
                    .is_some_and(|next| next.role == after.role && !next.is_capital());
                script_changes || after.is_capital() && (!before.is_capital() || then_small)
            }
            _ => true,
        }
    }

    pub(super) fn view(&self, form: Form, skip: Skip) -> View {
        let mut view = View {
            text: String::with_capacity(self.spelling.len().max(self.look.len())),
            starts: Vec::with_capacity(self.units.len()),
        };
        for (index, unit) in self.units.iter().enumerate() {
            let kept = match unit.role {
                Role::Letter(_) => true,
                Role::Digit => skip != Skip::SeparatorsAndDigits,
                Role::Space | Role::Symbol => skip == Skip::Nothing,
            };
            if kept {
                view.starts.push((view.text.len(), index));
                view.text.push_str(match (form, &self.spelling[unit.spelling.clone()]) {
                    (Form::Spelling, spelling) => spelling,
                    (Form::DigitsAsLetters, "3") => "e",
                    (Form::DigitsAsLetters, "4") => "a",
                    (Form::DigitsAsLetters, "5") => "s",
                    (Form::DigitsAsLetters, "7") => "t",
                    _ => &self.look[unit.look.clone()],
                });
            }
        }
        view
    }
}

impl Unit {
    fn is_capital(&self) -> bool {
        // Letters such as ß and ς fold too, but only ever end or continue a word.
        !matches!(self.base, 'ß' | 'ς' | 'և')
            && [self.base].into_iter().default_case_fold().ne([self.base])
    }
}

pub(super) struct View {
    pub(super) text: String,
    /// For each unit kept, its first byte in `text` and its index in the reading.
    starts: Vec<(usize, usize)>,
}

/// A stretch of a view that is made of whole units.
pub(super) struct Span {
    /// The reading's units from the first to the last, skipped ones included.
    pub(super) units: Range<usize>,
    /// How many of them the view kept.
    pub(super) kept: usize,
}

impl View {
    pub(super) fn len_in_units(&self) -> usize {
        self.starts.len()
    }

    /// `None` if the bytes start or end inside a unit.
    pub(super) fn span(&self, bytes: Range<usize>) -> Option<Span> {
        let unit_at = |byte| self.starts.binary_search_by_key(&byte, |&(start, _)| start).ok();
        let first = unit_at(bytes.start)?;
        let end =
            if bytes.end == self.text.len() { self.starts.len() } else { unit_at(bytes.end)? };
        let kept = self.starts.get(first..end)?;
        Some(Span { units: kept.first()?.1..kept.last()?.1 + 1, kept: kept.len() })
    }
}
