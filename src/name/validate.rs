//! Which display names a policy takes.

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};

use super::error::{CharacterAt, NameError};
use super::length::{Length, Tally};
use super::plain::SEPARATORS;
use super::script::{Script, ScriptSet};
use super::unicode::{Kind, Properties};
use super::{mark_order, mixing};

pub(super) const MAX_MARKS_IN_A_ROW: usize = 4;
const NON_JOINER: char = '\u{200C}';
const JOINER: char = '\u{200D}';
pub(super) const JOINERS: [char; 2] = [JOINER, NON_JOINER];
pub(super) const CLASS_VIRAMA: u8 = 9;

/// Whether names may contain something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Permission {
    /// They may.
    Allowed,
    /// A name that contains it is refused.
    Refused,
}

/// Makes the error once the character's position is known.
type Fault = fn(CharacterAt) -> NameError;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Validation {
    pub(super) length: Length,
    pub(super) scripts: ScriptSet,
    pub(super) mixed_scripts: Permission,
    pub(super) spaces: Permission,
    pub(super) loose_jamo: Permission,
    pub(super) punctuation: Vec<char>,
    pub(super) extra: Vec<char>,
}

impl Default for Validation {
    fn default() -> Self {
        Self {
            length: Length::default(),
            scripts: ScriptSet::ALL,
            mixed_scripts: Permission::Refused,
            spaces: Permission::Allowed,
            loose_jamo: Permission::Allowed,
            punctuation: SEPARATORS.to_vec(),
            extra: Vec::new(),
        }
    }
}

impl Validation {
    pub(super) fn check(&self, display: &str) -> Result<(), NameError> {
        let mut writings = ScriptSet::ALL;
        let mut tally = Tally::default();
        let mut before = Before::default();
        let text: Vec<char> = display.chars().collect();
        for (&character, position) in text.iter().zip(1..) {
            let here = |fault: Fault| fault(CharacterAt { character, position });
            let properties = Properties::of(character);
            if matches!(character, JOINER | NON_JOINER) {
                if !before.needs_joiner(character, text.get(position).copied()) {
                    return Err(here(NameError::MisplacedJoiner));
                }
            } else if !(self.extra.contains(&character) || before.has_variant(character)) {
                writings = writings.and(self.admit(character, properties).map_err(here)?);
            }
            before.advance(character, properties).map_err(here)?;
            if writings.is_empty() && self.mixed_scripts == Permission::Refused {
                return Err(here(NameError::MixedScripts));
            }
            if mark_order::starts_out_of_order(&text[position - 1..]) {
                return Err(here(NameError::MisplacedMark));
            }
            tally.add(Tally::of(properties));
        }
        if writings.is_empty()
            && let Some(change) = mixing::first_hidden_change(&text, &self.extra)
        {
            return Err(NameError::MixedScripts(change));
        }
        if tally.has_letter_or_digit() {
            self.length.check(display, tally)
        } else {
            Err(NameError::NoLetterOrDigit)
        }
    }

    /// Checks a character by itself, without the extra characters, and returns the writing systems that it can be part
    /// of.
    pub(super) fn admit(
        &self,
        character: char,
        properties: Properties,
    ) -> Result<ScriptSet, Fault> {
        match properties.kind {
            _ if character == ' ' => match self.spaces {
                Permission::Allowed => Ok(ScriptSet::ALL),
                Permission::Refused => Err(NameError::SpaceNotAllowed),
            },
            Kind::WhiteSpace | Kind::Invisible => Err(NameError::InvisibleCharacter),
            Kind::Symbol if self.punctuation.contains(&character) => Ok(ScriptSet::ALL),
            _ if character.is_ascii_digit() => Ok(ScriptSet::ALL),
            _ if !properties.has(Properties::RECOMMENDED) => Err(NameError::CharacterNotAllowed),
            _ if !self.allows_any(properties.scripts) => Err(NameError::ScriptNotAllowed),
            _ if properties.has(Properties::JAMO) && self.loose_jamo == Permission::Refused => {
                Err(NameError::LooseJamo)
            }
            _ => Ok(properties.scripts.writings()),
        }
    }

    /// Characters that belong to no particular script, such as the Hawaiian ʻokina, are allowed only with Latin.
    /// Otherwise a policy of only ASCII or Hangul would accept them.
    fn allows_any(&self, scripts: ScriptSet) -> bool {
        if scripts.is_empty() {
            self.scripts.contains(Script::Latin)
        } else {
            !self.scripts.and(scripts).is_empty()
        }
    }
}

/// What the rules for marks and joiners need to know of the text before a character.
#[derive(Default)]
struct Before {
    previous: Option<char>,
    /// The scripts of the letter that a mark here would sit on.
    letter: Option<ScriptSet>,
    marks: usize,
}

impl Before {
    fn advance(&mut self, character: char, properties: Properties) -> Result<(), Fault> {
        if properties.kind == Kind::Mark {
            self.marks += 1;
            if self.letter.is_none() {
                return Err(NameError::MisplacedMark);
            }
            if self.marks > MAX_MARKS_IN_A_ROW || self.ends_with(character) {
                return Err(NameError::StackedMarks);
            }
        } else if !matches!(character, JOINER | NON_JOINER) || self.marks > 0 {
            self.marks = 0;
            self.letter = (properties.kind == Kind::Letter).then_some(properties.scripts);
        }
        self.previous = Some(character);
        Ok(())
    }

    /// Looks inside a composed letter too: a second acute on `é` is the same mark twice.
    fn ends_with(&self, mark: char) -> bool {
        self.previous.is_some_and(|previous| {
            let mut last = previous;
            decompose_canonical(previous, |part| last = part);
            previous == mark || last == mark
        })
    }

    /// Whether this is a variation selector after a Han character. It selects the form in which a family writes its
    /// name.
    fn has_variant(&self, selector: char) -> bool {
        matches!(selector, '\u{FE00}'..='\u{FE02}' | '\u{E0100}'..='\u{E01EF}')
            && self.marks == 0
            && self.letter.is_some_and(|scripts| scripts.contains(Script::Han))
    }

    fn needs_joiner(&self, joiner: char, next: Option<char>) -> bool {
        let after_virama = self.previous.map(canonical_combining_class) == Some(CLASS_VIRAMA);
        let after_arabic = self.previous != Some(NON_JOINER)
            && self.letter.is_some_and(|it| it.contains(Script::Arabic));
        let before_arabic = next
            .map(Properties::of)
            .is_some_and(|next| next.kind == Kind::Letter && next.scripts.contains(Script::Arabic));
        // A joiner can come before a virama, as in Bengali, where it keeps র from turning into a hook above the next
        // letter.
        let on_letter = self.letter.is_some()
            && self.marks == 0
            && !matches!(self.previous, Some(JOINER | NON_JOINER));
        let before_virama = on_letter && next.map(canonical_combining_class) == Some(CLASS_VIRAMA);
        after_virama || before_virama || joiner == NON_JOINER && after_arabic && before_arabic
    }
}
