//! One character of a name or of a listed word, with what it can stand for.

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization as _;

use crate::name::hangul::{self, Syllable};
use crate::name::plain::{self, SEPARATORS};
use crate::name::scheme::KeyScheme;
use crate::name::script::ScriptSet;
use crate::name::tables::simplified::SIMPLIFIED;
use crate::name::unicode::{
    ACCENTS, Kind, Properties, STROKED_AND_HOOKED, TATWEEL, is_capital, is_vowel_point, other_kana,
};

/// The letters that a digit, a symbol or a bare stroke stands in for. A dotted i is never an l, nor a capital L an i.
const STAND_INS: [(&str, &str); 15] = [
    ("l", "iㅣ"),
    ("!", "iㅣ"),
    ("o", "ㅇ"),
    ("0", "о"),
    ("2", "z"),
    ("3", "eзе"),
    ("4", "aча"),
    ("@", "aа"),
    ("5", "s"),
    ("$", "s"),
    ("6", "bgб"),
    ("7", "tт"),
    ("+", "t"),
    ("8", "bв"),
    ("9", "g"),
];

pub(super) struct Unit {
    /// As it was typed.
    pub(super) base: char,
    pub(super) role: Role,
    pub(super) is_capital: bool,
    /// Its name key, taken apart into letters and marks, or into the keys that type Hangul.
    pub(super) spelling: Box<str>,
    pub(super) look: Box<str>,
    pub(super) readings: Box<[Reading]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Letter(ScriptSet),
    /// A mark that people leave off: an accent, or a vowel point of Arabic or Hebrew.
    Accent,
    /// A mark that turns the letter before it into a different letter.
    Mark,
    Digit,
    Space,
    Symbol,
}

pub(super) struct Reading {
    pub(super) text: Box<[char]>,
    /// The last letter with its marks, or the last key.
    pub(super) last: char,
    pub(super) is_one_letter: bool,
    pub(super) guise: Guise,
}

/// How a unit comes to be read as some text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guise {
    /// Both kana count as one spelling, and so do traditional and simplified Han.
    Spelling,
    Look,
    /// It looks like several letters, as m looks like rn.
    Split,
    /// Without its accents.
    Bare,
}

impl Reading {
    pub(super) fn new(text: &str, guise: Guise) -> Self {
        let letters: Vec<_> = text.nfc().collect();
        let last = letters.last().copied().unwrap_or_default();
        Self { text: text.chars().collect(), last, is_one_letter: letters.len() == 1, guise }
    }
}

impl Unit {
    /// Each unit is worked out when it is first needed, and then cached. Returns `None` for an invisible character.
    #[inline]
    pub(super) fn of(character: char) -> Option<&'static Self> {
        const BLOCK_LEN: usize = 64;
        /// No later plane has a letter.
        const END: char = '\u{40000}';
        type Block = OnceLock<Box<[OnceLock<Option<Unit>>; BLOCK_LEN]>>;
        static BLOCKS: [Block; END as usize / BLOCK_LEN] =
            [const { OnceLock::new() }; END as usize / BLOCK_LEN];

        let character = match character {
            ..END => character,
            '\u{E0000}'..='\u{E0FFF}' => return None,
            _ => char::REPLACEMENT_CHARACTER,
        };
        let block = BLOCKS[character as usize / BLOCK_LEN]
            .get_or_init(|| Box::new([const { OnceLock::new() }; BLOCK_LEN]));
        block[character as usize % BLOCK_LEN].get_or_init(|| Self::new(character)).as_ref()
    }

    fn new(base: char) -> Option<Self> {
        let mut look = String::new();
        plain::push_look(base, KeyScheme::default(), &mut look);
        let (spelling, look) = (
            taken_apart(&plain::fold(&base.to_string(), KeyScheme::default())),
            taken_apart(&look),
        );
        let first = spelling.chars().next()?;

        let properties = Properties::of(base);
        let role = match properties.kind {
            _ if is_accent(first) => Role::Accent,
            _ if Properties::of(first).kind == Kind::Mark => Role::Mark,
            Kind::Letter | Kind::Mark if base != TATWEEL => Role::Letter(properties.scripts),
            Kind::Digit => Role::Digit,
            Kind::WhiteSpace => Role::Space,
            _ => Role::Symbol,
        };

        let is_split = look.len() > 1 && look.is_ascii();
        let mut texts = vec![
            (folded(&spelling), Guise::Spelling),
            (folded(&look), if is_split { Guise::Split } else { Guise::Look }),
        ];
        let stand_ins = STAND_INS
            .iter()
            .filter(|(shape, _)| *shape == look || (*shape == spelling && *shape != "l"));
        texts.extend(
            stand_ins
                .flat_map(|(_, letters)| letters.chars())
                .map(|letter| (letter.to_string(), Guise::Look)),
        );
        texts.extend(
            [&spelling, &look]
                .into_iter()
                .filter(|text| bare(text) != **text)
                .map(|text| (bare(text), Guise::Bare)),
        );

        let is_new = |at: &usize| {
            !texts[*at].0.is_empty() && texts[..*at].iter().all(|(text, _)| *text != texts[*at].0)
        };
        let readings = (0..texts.len())
            .filter(is_new)
            .map(|at| Reading::new(&texts[at].0, texts[at].1))
            .collect();
        Some(Self {
            base,
            role,
            is_capital: is_capital(base),
            spelling: spelling.into(),
            look: look.into(),
            readings,
        })
    }

    pub(super) fn is_letter(&self) -> bool {
        matches!(self.role, Role::Letter(_))
    }

    pub(super) fn is_separator(&self) -> bool {
        self.role == Role::Space || SEPARATORS.contains(&self.base)
    }

    pub(super) fn is_latin_vowel(&self) -> bool {
        self.role == Role::Accent || self.spelling.starts_with(['a', 'e', 'i', 'o', 'u', 'y'])
    }

    /// A Hangul letter outside a syllable.
    pub(super) fn is_loose(&self) -> bool {
        self.spelling.starts_with(is_hangul_key) && Syllable::of(self.base).is_none()
    }

    /// Whether this unit belongs to the same letter or syllable as the unit before it, so that no word can start or end
    /// between them.
    pub(super) fn continues(&self, previous: &Self) -> bool {
        let is_vowel = |unit: &Self| unit.spelling.starts_with(hangul::is_vowel);
        self.role == Role::Mark || (is_vowel(self) && previous.is_loose() && !is_vowel(previous))
    }

    /// Whether this unit can be skipped between the letters of a word. In Hangul, that includes letters that only
    /// lengthen a sound.
    #[inline]
    pub(super) fn is_filler(&self, previous_key: char) -> bool {
        match self.role {
            Role::Letter(_) => is_hangul_key(previous_key) && self.draws_out(previous_key),
            role => role != Role::Mark,
        }
    }

    fn draws_out(&self, key: char) -> bool {
        let is_stroke = matches!(self.base, '丶' | '丨' | '一' | 'ー' | 'ㆍ' | 'l' | 'I' | 'ㅇ');
        is_stroke
            || self.spelling.chars().all(hangul::is_vowel)
            || (hangul::is_vowel(key) && self.spelling.chars().eq(['ㅇ', key]))
    }
}

pub(super) fn is_hangul_key(key: char) -> bool {
    ('ㄱ'..='ㅣ').contains(&key)
}

fn is_accent(mark: char) -> bool {
    ACCENTS.contains(&mark) || is_vowel_point(mark)
}

pub(super) fn bare(text: &str) -> String {
    let plain = |letter| {
        STROKED_AND_HOOKED.iter().find(|(_, it)| *it == letter).map_or(letter, |(plain, _)| *plain)
    };
    text.chars().filter(|mark| !is_accent(*mark)).map(plain).collect()
}

fn taken_apart(text: &str) -> String {
    let mut parts = String::new();
    for character in text.chars() {
        match (Syllable::of(character), hangul::loose_letter(character)) {
            (Some(syllable), _) => parts.extend(syllable.keys()),
            (_, Some(letter)) => parts.push_str(letter),
            _ => parts.extend(character.nfd()),
        }
    }
    parts
}

/// In hiragana and simplified Han.
pub(super) fn folded(text: &str) -> String {
    let fold = |character| match character {
        'ァ'..='ヾ' => other_kana(character),
        _ => SIMPLIFIED
            .binary_search_by_key(&character, |(from, _)| *from)
            .ok()
            .map(|at| SIMPLIFIED[at].1),
    };
    text.chars().map(|character| fold(character).unwrap_or(character)).collect()
}
