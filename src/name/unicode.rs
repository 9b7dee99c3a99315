//! What Unicode 16 says about a character. The standard library's answers change with the compiler, so the `name`
//! module never uses them.

use caseless::Caseless as _;

use super::script::ScriptSet;
use super::tables::{confusables, properties};

/// The general category, as coarse as names need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Letter,
    Mark,
    Digit,
    /// Punctuation, symbols and numbers that are not decimal digits.
    Symbol,
    WhiteSpace,
    /// Controls, format characters, private use, and whatever else is drawn as nothing.
    Invisible,
    Unassigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Properties {
    pub(super) kind: Kind,
    pub(super) flags: u8,
    /// `Script_Extensions`; empty for a character that every script uses.
    pub(super) scripts: ScriptSet,
}

impl Properties {
    /// A letter, mark or digit of the default policy.
    pub(super) const RECOMMENDED: u8 = 1;
    /// `Default_Ignorable_Code_Point`.
    pub(super) const IGNORABLE: u8 = 1 << 1;
    /// Weighs two in a weighted length.
    pub(super) const WIDE: u8 = 1 << 2;
    /// A Han character or a Hangul syllable: enough for a name by itself.
    pub(super) const SYLLABLE: u8 = 1 << 3;
    /// A Hangul letter outside a syllable.
    pub(super) const JAMO: u8 = 1 << 4;

    pub(super) fn of(character: char) -> Self {
        let started = properties::RUNS.partition_point(|&(first, _)| first <= u32::from(character));
        // The first run starts at zero, so at least one has started.
        properties::DISTINCT[usize::from(properties::RUNS[started - 1].1)]
    }

    pub(super) const fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether the character is safe to print, and shows as something when it is.
    pub(super) const fn is_visible_alone(self) -> bool {
        matches!(self.kind, Kind::Letter | Kind::Digit | Kind::Symbol)
    }
}

pub(super) fn is_ignorable(character: char) -> bool {
    !character.is_ascii() && Properties::of(character).has(Properties::IGNORABLE)
}

pub(super) fn is_white_space(character: char) -> bool {
    Properties::of(character).kind == Kind::WhiteSpace
}

pub(super) fn is_unassigned(character: char) -> bool {
    !character.is_ascii() && Properties::of(character).kind == Kind::Unassigned
}

pub(super) fn is_hangul_syllable(character: char) -> bool {
    ('\u{AC00}'..='\u{D7A3}').contains(&character)
}

/// The text that a character without a decomposition can be mistaken for (UTS #39).
pub(super) fn prototype(character: char) -> Option<&'static str> {
    let table = &confusables::PROTOTYPES;
    let found = table.binary_search_by_key(&character, |&(source, _)| source);
    found.ok().map(|index| table[index].1)
}

pub(super) fn is_capital(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_uppercase();
    }
    // Letters such as ß and ς fold too, but only ever end or continue a word.
    !matches!(character, 'ß' | 'ς' | 'և')
        && [character].into_iter().default_case_fold().ne([character])
}

/// The accents of the Latin, Greek and Cyrillic alphabets.
pub(super) const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36F}';

/// Letters that have no decomposition. Each pair is the plain letter that people type, and then the letter itself.
pub(super) const STROKED_AND_HOOKED: [(char, char); 20] = [
    ('b', 'ɓ'),
    ('d', 'đ'),
    ('d', 'ð'),
    ('d', 'ɖ'),
    ('d', 'ɗ'),
    ('e', 'ɛ'),
    ('e', 'ə'),
    ('e', 'ǝ'),
    ('f', 'ƒ'),
    ('h', 'ħ'),
    ('i', 'ɨ'),
    ('k', 'ƙ'),
    ('l', 'ł'),
    ('n', 'ŋ'),
    ('n', 'ɲ'),
    ('o', 'ø'),
    ('o', 'ɔ'),
    ('t', 'ŧ'),
    ('u', 'ʉ'),
    ('y', 'ƴ'),
];

/// Hebrew and Arabic are mostly written without these.
pub(super) const VOWEL_POINTS: [std::ops::RangeInclusive<char>; 3] =
    ['\u{591}'..='\u{5C7}', '\u{64B}'..='\u{65F}', '\u{670}'..='\u{670}'];

pub(super) fn is_vowel_point(mark: char) -> bool {
    VOWEL_POINTS.iter().any(|points| points.contains(&mark))
}

/// This character only stretches an Arabic word.
pub(super) const TATWEEL: char = '\u{640}';

pub(super) fn other_kana(kana: char) -> Option<char> {
    match kana {
        'ぁ'..='ゖ' | 'ゝ' | 'ゞ' => char::from_u32(u32::from(kana) + 0x60),
        'ァ'..='ヶ' | 'ヽ' | 'ヾ' => char::from_u32(u32::from(kana) - 0x60),
        _ => None,
    }
}
