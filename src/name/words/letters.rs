//! A name or a listed word, cut into the units that a match may not split, with what each can stand for.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::compose;

use crate::name::fast;
use crate::name::hangul::{self, Syllable};
use crate::name::plain::{self, SEPARATORS};
use crate::name::scheme::KeyScheme;
use crate::name::script::{Script, ScriptSet};
use crate::name::unicode::{ACCENTS, Kind, Properties, STROKED_AND_HOOKED, is_capital};

/// A letter with its marks, a Hangul syllable however it was typed, a digit or a separator.
pub(super) struct Unit {
    pub(super) role: Role,
    /// The first character, as it was typed.
    base: char,
    /// Its name key, with Hangul as the keys that type it.
    pub(super) spelling: String,
    look: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Letter(ScriptSet),
    Digit,
    Space,
    Symbol,
}

/// How a unit comes to be read as some text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guise {
    Spelling,
    Look,
    /// Without its accents.
    Bare,
}

impl Unit {
    /// Gives each text that the unit can be read as. One may come twice.
    pub(super) fn for_each_reading(&self, mut read: impl FnMut(&str, Guise)) {
        read(&self.spelling, Guise::Spelling);
        if self.look != self.spelling {
            read(&self.look, Guise::Look);
        }
        // A bare stroke can be either letter. A dotted i is never an l, nor a capital L an i.
        let letters: &[&str] = match (self.spelling.as_str(), self.look.as_str()) {
            (_, "l") | ("!", _) => &["i", "ㅣ"],
            (_, "o") => &["ㅇ"],
            ("2", _) => &["z"],
            ("3", _) => &["e"],
            ("4" | "@", _) => &["a"],
            ("5" | "$", _) => &["s"],
            ("6", _) => &["b", "g"],
            ("7" | "+", _) => &["t"],
            ("8", _) => &["b"],
            ("9", _) => &["g"],
            _ => &[],
        };
        for letter in letters {
            read(letter, Guise::Look);
        }

        if !self.spelling.is_ascii() {
            for text in [&self.spelling, &self.look] {
                let plain = |c| {
                    STROKED_AND_HOOKED
                        .iter()
                        .find(|(_, it)| *it == c)
                        .map_or(c, |(plain, _)| *plain)
                };
                let bare: String =
                    text.nfd().filter(|c| !ACCENTS.contains(c)).map(plain).nfc().collect();
                if bare != *text && !bare.is_empty() {
                    read(&bare, Guise::Bare);
                }
            }
        }
    }

    pub(super) fn is_letter(&self) -> bool {
        matches!(self.role, Role::Letter(_))
    }

    /// Whether it can be passed over between the letters of a word. In Hangul that includes what only
    /// draws a sound out.
    pub(super) fn is_filler(&self, previous_key: char) -> bool {
        let mut keys = self.spelling.chars();
        let is_drawn_out = hangul::is_vowel(previous_key) && keys.clone().eq(['ㅇ', previous_key]);
        let is_stroke = matches!(self.base, '丶' | '丨' | '一' | 'ー' | 'ㆍ' | 'l' | 'I' | 'ㅇ');
        !self.is_letter()
            || (is_hangul_key(previous_key)
                && (is_drawn_out || is_stroke || keys.all(hangul::is_vowel)))
    }

    fn is_separator(&self) -> bool {
        self.role == Role::Space || SEPARATORS.contains(&self.base)
    }
}

fn is_hangul_key(key: char) -> bool {
    ('ㄱ'..='ㅣ').contains(&key)
}

fn as_keys(text: &str) -> String {
    let mut keys = String::with_capacity(text.len());
    for character in text.chars() {
        match (Syllable::of(character), hangul::loose_letter(character)) {
            (Some(syllable), _) => keys.extend(syllable.keys()),
            (_, Some(letter)) => keys.push_str(letter),
            _ => keys.push(character),
        }
    }
    keys
}

pub(super) struct Letters {
    pub(super) units: Vec<Unit>,
}

impl Letters {
    pub(super) fn of(display: &str) -> Self {
        let mut letters = Self { units: Vec::with_capacity(display.len()) };
        for character in display.chars() {
            if let Some([spelling, look]) = fast::keys_of(character, &mut [0; 4]) {
                letters.push(character, spelling, look);
            } else {
                let mut look = String::new();
                plain::push_look(character, KeyScheme::default(), &mut look);
                letters.push(
                    character,
                    &plain::fold(&character.to_string(), KeyScheme::default()),
                    &look,
                );
            }
        }
        let is_hangul = |unit: &&mut Unit| matches!(unit.role, Role::Letter(scripts) if scripts.contains(Script::Hangul));
        for unit in letters.units.iter_mut().filter(is_hangul) {
            (unit.spelling, unit.look) = (as_keys(&unit.spelling), as_keys(&unit.look));
        }
        letters
    }

    fn push(&mut self, character: char, spelling: &str, look: &str) {
        let Some(first) = spelling.chars().next() else { return };
        let properties = Properties::of(character);
        let composes = |unit: &Unit| {
            unit.spelling.chars().next_back().and_then(|last| compose(last, first)).is_some()
        };

        match self.units.last_mut() {
            Some(unit)
                if !first.is_ascii() && (properties.kind == Kind::Mark || composes(unit)) =>
            {
                unit.spelling = format!("{}{spelling}", unit.spelling).nfc().collect();
                unit.look.push_str(look);
            }
            _ => self.units.push(Unit {
                role: match properties.kind {
                    Kind::Letter | Kind::Mark => Role::Letter(properties.scripts),
                    Kind::Digit => Role::Digit,
                    Kind::WhiteSpace => Role::Space,
                    Kind::Symbol | Kind::Invisible | Kind::Unassigned => Role::Symbol,
                },
                base: character,
                spelling: spelling.to_owned(),
                look: look.to_owned(),
            }),
        }
    }

    pub(super) fn spells_something(&self) -> bool {
        self.units.iter().any(|unit| unit.is_letter() || unit.role == Role::Digit)
    }

    pub(super) fn unusual_symbol(&self) -> Option<char> {
        self.units
            .iter()
            .find(|unit| unit.role == Role::Symbol && !unit.is_separator())
            .map(|unit| unit.base)
    }

    /// For a listed word: the units that a name must have. A lone separator between two of them is not
    /// one, but any other symbol is, or `s&m` would be found in `Smith`.
    pub(super) fn required(&self) -> impl Iterator<Item = &Unit> {
        let spells = |at: Option<usize>| {
            at.and_then(|at| self.units.get(at))
                .is_some_and(|it| it.is_letter() || it.role == Role::Digit)
        };
        let only_separates = move |at: usize, unit: &Unit| {
            unit.role == Role::Space
                || (unit.is_separator() && spells(at.checked_sub(1)) && spells(Some(at + 1)))
        };
        self.units
            .iter()
            .enumerate()
            .filter(move |(at, unit)| !only_separates(*at, unit))
            .map(|(_, unit)| unit)
    }

    /// For a listed word: its spelling and, outside ASCII, how it looks as listed and in small letters.
    pub(super) fn forms(&self) -> Vec<String> {
        let spelling: String = self.required().map(|unit| unit.spelling.as_str()).collect();
        let look = |letters: &Self| letters.required().map(|unit| unit.look.as_str()).collect();
        let mut forms = vec![spelling.clone()];
        if !spelling.is_ascii() && !spelling.contains(is_hangul_key) {
            forms.extend([look(&Self::of(&spelling)), look(self)]);
        }
        forms.dedup();
        forms
    }

    /// Each unit as an allowed word must have it. Only the dotless ı is kept apart, which keys merge.
    pub(super) fn strictly(&self) -> impl Iterator<Item = &str> {
        self.units.iter().map(|unit| if unit.base == 'ı' { "ı" } else { unit.spelling.as_str() })
    }

    pub(super) fn has_letter(&self, span: Range<usize>) -> bool {
        self.units[span].iter().any(Unit::is_letter)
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
                script_changes
                    || is_capital(after.base) && (!is_capital(before.base) || self.starts_title(at))
            }
            _ => true,
        }
    }

    /// Whether a capital and a small letter start here.
    fn starts_title(&self, at: usize) -> bool {
        matches!(&self.units[at..], [first, next, ..] if is_capital(first.base) && next.role == first.role && !is_capital(next.base))
    }

    /// Whether this unit is in a number that ends a word, as in `Josh17` and `Josh17Kim`.
    pub(super) fn is_in_closing_number(&self, at: usize) -> bool {
        let end = at + self.units[at..].iter().take_while(|unit| unit.role == Role::Digit).count();
        end > at && (!self.units.get(end).is_some_and(Unit::is_letter) || self.starts_title(end))
    }
}
