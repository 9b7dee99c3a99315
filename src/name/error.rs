//! Why a name is refused.

use std::fmt;

use super::length::LengthUnit;
use super::unicode::Properties;
use super::{MAX_KEY_BYTES, MAX_NAME_BYTES};

/// Why a policy refuses a name.
///
/// Translate by [`code`](Self::code). The English message is safe for a log or a terminal: it never contains the name,
/// or a control, direction or invisible character. It is text, not HTML.
///
/// With the `serde` feature it serialises as `code` and `message`, plus `character` (as `U+003C`)
/// and `position`, or `length`, `limit` and `unit`, where they apply.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    /// `too_many_bytes`: the input is over [`MAX_NAME_BYTES`].
    #[error("the name is longer than {MAX_NAME_BYTES} bytes")]
    TooManyBytes,
    /// `expands_too_far`: the input is within the size limit, but its normalised forms are not.
    #[error(
        "once normalised, the name is over {MAX_NAME_BYTES} bytes or a key is over {MAX_KEY_BYTES}"
    )]
    ExpandsTooFar,
    /// `blank`: nothing is left after white space and ignorable characters.
    #[error("the name is blank")]
    Blank,
    /// `too_short`: below the policy's [`Length`](super::Length).
    #[error("the name needs at least {min} {unit} and has {length}")]
    #[non_exhaustive]
    TooShort {
        /// The name's length.
        length: usize,
        /// The shortest length that the policy accepts.
        min: usize,
        /// What both numbers count.
        unit: LengthUnit,
    },
    /// `too_long`: above the policy's [`Length`](super::Length).
    #[error("the name may have at most {max} {unit} and has {length}")]
    #[non_exhaustive]
    TooLong {
        /// The name's length.
        length: usize,
        /// The longest length that the policy accepts.
        max: usize,
        /// What both numbers count.
        unit: LengthUnit,
    },
    /// `no_letter_or_digit`: only punctuation or symbols.
    #[error("the name needs at least one letter or digit")]
    NoLetterOrDigit,
    /// `invisible_character`: a control, format, filler or unusual space character, often pasted in by accident. NUL
    /// gets this error even where other invisible characters are accepted.
    #[error("{0} is an invisible or control character")]
    InvisibleCharacter(CharacterAt),
    /// `character_not_allowed`: a symbol, an unusual letter, or a character newer than Unicode 16.
    #[error("{0} is not allowed in a name")]
    CharacterNotAllowed(CharacterAt),
    /// `space_not_allowed`: the policy does not allow spaces.
    #[error("{0} is a space, and names may not have spaces")]
    SpaceNotAllowed(CharacterAt),
    /// `script_not_allowed`: a letter outside the policy's scripts.
    #[error("{0} is from a script that names may not use")]
    ScriptNotAllowed(CharacterAt),
    /// `loose_jamo`: a Hangul letter such as `ㅋ`, where the policy wants whole syllables.
    #[error("{0} is not a whole Hangul syllable")]
    LooseJamo(CharacterAt),
    /// `mixed_scripts`: the first character whose script does not go with those before it.
    #[error("{0} is from a different script than the characters before it")]
    MixedScripts(CharacterAt),
    /// `misplaced_mark`: a combining mark with no letter before it, or the first of the marks on a
    /// Thai or Lao letter if they are in an unusual order, such as a tone before its vowel.
    #[error("{0} is a combining mark that does not follow a letter, or is out of order")]
    MisplacedMark(CharacterAt),
    /// `stacked_marks`: a fifth mark in a row, or the same mark twice in a row.
    #[error("{0} is a repeated combining mark, or one too many")]
    StackedMarks(CharacterAt),
    /// `misplaced_joiner`: ZWJ or ZWNJ where no spelling needs it.
    #[error("{0} is an invisible joiner where none is needed")]
    MisplacedJoiner(CharacterAt),
    /// `banned_word`: the name contains a word from the host's banned list.
    #[error("the name contains a word that is not allowed")]
    #[non_exhaustive]
    BannedWord {
        /// The list's entry, for staff. It is neither in the message nor serialised.
        word: String,
    },
    /// `reserved_word`: the name is, or contains, a word from the host's reserved list.
    #[error("the name, or a word in it, is reserved")]
    #[non_exhaustive]
    ReservedWord {
        /// The list's entry, for staff. It is neither in the message nor serialised.
        word: String,
    },
    /// `invalid_tag`: what follows the `#` is not a [tag](super::Tags).
    #[error("a tag is {digits} digits after a #")]
    #[non_exhaustive]
    InvalidTag {
        /// How many digits a tag has.
        digits: usize,
    },
    /// `tag_not_allowed`: the registry draws the tags under this policy, and the name came with a tag.
    #[error("a tag cannot be chosen: leave out the # and what follows it")]
    TagNotAllowed,
    /// The host's own [`check`](super::NamePolicyBuilder::check) refused, with a code of its own.
    #[error("the name breaks the rule {code}")]
    #[non_exhaustive]
    HostRule {
        /// What the check returned.
        code: &'static str,
    },
}

impl NameError {
    /// A stable `snake_case` code to translate by. Each variant's documentation gives its code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooManyBytes => "too_many_bytes",
            Self::ExpandsTooFar => "expands_too_far",
            Self::Blank => "blank",
            Self::TooShort { .. } => "too_short",
            Self::TooLong { .. } => "too_long",
            Self::NoLetterOrDigit => "no_letter_or_digit",
            Self::InvisibleCharacter(_) => "invisible_character",
            Self::CharacterNotAllowed(_) => "character_not_allowed",
            Self::SpaceNotAllowed(_) => "space_not_allowed",
            Self::ScriptNotAllowed(_) => "script_not_allowed",
            Self::LooseJamo(_) => "loose_jamo",
            Self::MixedScripts(_) => "mixed_scripts",
            Self::MisplacedMark(_) => "misplaced_mark",
            Self::StackedMarks(_) => "stacked_marks",
            Self::MisplacedJoiner(_) => "misplaced_joiner",
            Self::BannedWord { .. } => "banned_word",
            Self::ReservedWord { .. } => "reserved_word",
            Self::InvalidTag { .. } => "invalid_tag",
            Self::TagNotAllowed => "tag_not_allowed",
            Self::HostRule { code } => code,
        }
    }

    /// The character that caused the error, if a single character did.
    pub fn character(&self) -> Option<CharacterAt> {
        match self {
            Self::InvisibleCharacter(at)
            | Self::CharacterNotAllowed(at)
            | Self::SpaceNotAllowed(at)
            | Self::ScriptNotAllowed(at)
            | Self::LooseJamo(at)
            | Self::MixedScripts(at)
            | Self::MisplacedMark(at)
            | Self::StackedMarks(at)
            | Self::MisplacedJoiner(at) => Some(*at),
            _ => None,
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for NameError {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct NameError {
            code: &'static str,
            message: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            character: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            position: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            length: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            limit: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            unit: Option<LengthUnit>,
        }

        let (length, limit, unit) = match *self {
            Self::TooShort { length, min, unit } => (Some(length), Some(min), Some(unit)),
            Self::TooLong { length, max, unit } => (Some(length), Some(max), Some(unit)),
            Self::InvalidTag { digits } => (None, Some(digits), None),
            _ => (None, None, None),
        };
        let at = self.character();
        NameError {
            code: self.code(),
            message: self.to_string(),
            character: at.map(|at| format!("U+{:04X}", u32::from(at.character))),
            position: at.map(|at| at.position),
            length,
            limit,
            unit,
        }
        .serialize(serializer)
    }
}

/// A character of a refused name, and where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct CharacterAt {
    /// The character itself. It may be a control character, so print the whole `CharacterAt` instead.
    pub character: char,
    /// The position in code points, counting from 1. It counts in the display form, which is composed and has its
    /// spaces tidied.
    pub position: usize,
}

impl CharacterAt {
    /// The character, or its code point if it is not safe to print.
    pub(crate) fn shown(self) -> String {
        if Properties::of(self.character).is_visible_alone() {
            self.character.to_string()
        } else {
            Quoted(self.character).to_string()
        }
    }
}

impl fmt::Display for CharacterAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at position {}", Quoted(self.character), self.position)
    }
}

impl fmt::Debug for CharacterAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Prints a character's code point, after the character itself when that is safe.
pub(super) struct Quoted(pub(super) char);

impl fmt::Display for Quoted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code_point = u32::from(self.0);
        if Properties::of(self.0).is_visible_alone() {
            write!(f, "'{}' (U+{code_point:04X})", self.0)
        } else {
            write!(f, "U+{code_point:04X}")
        }
    }
}
