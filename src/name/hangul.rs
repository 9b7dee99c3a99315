//! Hangul syllables as the letters that a two-set keyboard types them with.

use std::ops::RangeInclusive;

const FIRST_SYLLABLE: u32 = 0xAC00;
const FINALS_PER_VOWEL: u32 = 28;
const PER_INITIAL: u32 = 21 * FINALS_PER_VOWEL;

// In Unicode's order. A compound is spelt with the keys that make it.
const INITIALS: [&str; 19] = [
    "ㄱ", "ㄲ", "ㄴ", "ㄷ", "ㄸ", "ㄹ", "ㅁ", "ㅂ", "ㅃ", "ㅅ", "ㅆ", "ㅇ", "ㅈ", "ㅉ", "ㅊ", "ㅋ",
    "ㅌ", "ㅍ", "ㅎ",
];
const VOWELS: [&str; 21] = [
    "ㅏ", "ㅐ", "ㅑ", "ㅒ", "ㅓ", "ㅔ", "ㅕ", "ㅖ", "ㅗ", "ㅗㅏ", "ㅗㅐ", "ㅗㅣ", "ㅛ", "ㅜ",
    "ㅜㅓ", "ㅜㅔ", "ㅜㅣ", "ㅠ", "ㅡ", "ㅡㅣ", "ㅣ",
];
const FINALS: [&str; 28] = [
    "", "ㄱ", "ㄲ", "ㄱㅅ", "ㄴ", "ㄴㅈ", "ㄴㅎ", "ㄷ", "ㄹ", "ㄹㄱ", "ㄹㅁ", "ㄹㅂ", "ㄹㅅ",
    "ㄹㅌ", "ㄹㅍ", "ㄹㅎ", "ㅁ", "ㅂ", "ㅂㅅ", "ㅅ", "ㅆ", "ㅇ", "ㅈ", "ㅊ", "ㅋ", "ㅌ", "ㅍ",
    "ㅎ",
];

fn at(table: &[&'static str], index: u32) -> Option<&'static str> {
    table.get(usize::try_from(index).ok()?).copied()
}

fn index_of(table: &[&str], keys: &str) -> Option<u32> {
    table.iter().zip(0..).find(|(entry, _)| **entry == keys).map(|(_, index)| index)
}

/// The keys for a letter outside a syllable, in the form that it has in a name key.
pub(super) fn loose_letter(character: char) -> Option<&'static str> {
    match u32::from(character) {
        code @ 0x1100..=0x1112 => at(&INITIALS, code - 0x1100),
        code @ 0x1161..=0x1175 => at(&VOWELS, code - 0x1161),
        code @ 0x11A8..=0x11C2 => at(&FINALS, code - 0x11A7),
        0x111A => Some("ㄹㅎ"),
        0x1121 => Some("ㅂㅅ"),
        _ => None,
    }
}

pub(super) fn is_vowel(key: char) -> bool {
    ('ㅏ'..='ㅣ').contains(&key)
}

/// The syllables that start with this consonant.
pub(super) fn starting_with(consonant: char) -> Option<RangeInclusive<char>> {
    let initial = index_of(&INITIALS, consonant.encode_utf8(&mut [0; 4]))?;
    let last = Syllable { initial, vowel: 20, last: FINALS_PER_VOWEL - 1 };
    Some(Syllable { initial, vowel: 0, last: 0 }.character()?..=last.character()?)
}

#[derive(Clone, Copy)]
pub(super) struct Syllable {
    initial: u32,
    vowel: u32,
    /// The final consonant, or 0 for none.
    last: u32,
}

impl Syllable {
    pub(super) fn of(character: char) -> Option<Self> {
        let number =
            u32::from(character).checked_sub(FIRST_SYLLABLE).filter(|&n| n < 19 * PER_INITIAL)?;
        Some(Self {
            initial: number / PER_INITIAL,
            vowel: number % PER_INITIAL / FINALS_PER_VOWEL,
            last: number % FINALS_PER_VOWEL,
        })
    }

    fn character(self) -> Option<char> {
        char::from_u32(
            FIRST_SYLLABLE + self.initial * PER_INITIAL + self.vowel * FINALS_PER_VOWEL + self.last,
        )
    }

    pub(super) fn keys(self) -> impl Iterator<Item = char> {
        let parts = [at(&INITIALS, self.initial), at(&VOWELS, self.vowel), at(&FINALS, self.last)];
        parts.into_iter().flatten().flat_map(str::chars)
    }

    /// The syllables that more key presses could turn this syllable into. In the tables, a compound letter follows the
    /// letter that it starts with.
    pub(super) fn continuations(self) -> Option<RangeInclusive<char>> {
        let last_compound = |table: &[&'static str], index| {
            let typed = at(table, index)?;
            let onward = table.iter().zip(0..).skip_while(|&(_, place)| place < index);
            onward.take_while(|(keys, _)| keys.starts_with(typed)).last().map(|(_, place)| place)
        };
        let end = match self.last {
            0 => Self {
                vowel: last_compound(&VOWELS, self.vowel)?,
                last: FINALS_PER_VOWEL - 1,
                ..self
            },
            last => Self { last: last_compound(&FINALS, last)?, ..self },
        };
        Some(self.character()?..=end.character()?)
    }

    /// If a vowel is typed next, it takes this syllable's last consonant. Returns the rest of the syllable, and that
    /// consonant.
    pub(super) fn without_last_key(self) -> Option<(char, char)> {
        let mut keys = at(&FINALS, self.last)?.chars();
        let taken = keys.next_back()?;
        Some((Self { last: index_of(&FINALS, keys.as_str())?, ..self }.character()?, taken))
    }
}
