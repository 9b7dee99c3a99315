//! The same name from another keyboard.

use std::iter::once;

use super::unicode::Properties;

/// Characters that keyboards give for one and the same key: apostrophes, middle dots, and the Arabic
/// and Persian yeh and kaf.
const SAME_KEY: [&[char]; 4] = [
    &['\'', '’', '‘', 'ʻ', 'ʼ', '׳', 'ꞌ'],
    &['·', '・'],
    &['\u{64A}', '\u{6CC}'],
    &['\u{643}', '\u{6A9}'],
];

const MOST_SPELLINGS: usize = 64;

/// The zeros of the scripts whose keyboards have digits of their own.
const NATIVE_ZEROS: [char; 17] = [
    '\u{660}', '\u{6F0}', '\u{966}', '\u{9E6}', '\u{A66}', '\u{AE6}', '\u{B66}', '\u{BE6}',
    '\u{C66}', '\u{CE6}', '\u{D66}', '\u{DE6}', '\u{E50}', '\u{ED0}', '\u{F20}', '\u{1040}',
    '\u{17E0}',
];

fn same_key(character: char) -> Option<&'static [char]> {
    SAME_KEY.into_iter().find(|class| class.contains(&character))
}

/// The character, and what other keyboards give for its key.
pub(super) fn on_same_key(character: char) -> impl Iterator<Item = char> {
    let others = same_key(character).unwrap_or_default().iter().copied();
    once(character).chain(others.filter(move |&other| other != character))
}

fn zeros() -> impl Iterator<Item = char> {
    once('0').chain(NATIVE_ZEROS)
}

fn digit_value(character: char) -> Option<u32> {
    zeros()
        .find_map(|zero| u32::from(character).checked_sub(zero.into()).filter(|&value| value < 10))
}

fn digit(zero: char, value: u32) -> Option<char> {
    char::from_u32(u32::from(zero) + value)
}

/// The same digit in every script. For a character that is not a digit, the result is empty.
pub(super) fn same_digit(character: char) -> impl Iterator<Item = char> {
    digit_value(character)
        .into_iter()
        .flat_map(|value| zeros().filter_map(move |zero| digit(zero, value)))
}

/// Only the digits of a name's own script are tried, so that `Arin77` has only one key to look up.
fn zeros_for(key: &str) -> impl Iterator<Item = char> {
    let is_number =
        key.chars().all(|c| !c.is_ascii_alphabetic() && (c.is_ascii() || digit_value(c).is_some()));
    zeros().filter(move |&zero| {
        let script = Properties::of(zero).scripts;
        zero == '0'
            || is_number
            || key.chars().any(|c| !Properties::of(c).scripts.and(script).is_empty())
    })
}

/// The keys of this name as other keyboards type it, without duplicates.
pub(crate) fn other_spellings(key: &str) -> Vec<String> {
    let mut spellings = spellings_of_letters(key);
    if key.chars().any(|character| digit_value(character).is_some()) {
        let with_digits = |spelling: &String, zero| {
            let convert = |c| digit_value(c).and_then(|value| digit(zero, value)).unwrap_or(c);
            spelling.chars().map(convert).collect()
        };
        let converted: Vec<String> = zeros_for(key)
            .flat_map(|zero| spellings.iter().map(move |it| with_digits(it, zero)))
            .collect();
        spellings.extend(converted);
    }
    spellings.sort_unstable();
    spellings.dedup();
    spellings.retain(|spelling| spelling != key);
    spellings
}

/// If there are too many combinations, this assumes that the whole name was typed on one keyboard.
fn spellings_of_letters(key: &str) -> Vec<String> {
    let places = key.chars().filter_map(same_key).map(<[char]>::len);
    let mut spellings = vec![key.to_owned()];
    if places.fold(1, usize::saturating_mul) <= MOST_SPELLINGS {
        for (at, class) in key.chars().enumerate().filter_map(|(at, c)| Some((at, same_key(c)?))) {
            let with = |spelling: &String, other| {
                spelling
                    .chars()
                    .enumerate()
                    .map(|(index, c)| if index == at { other } else { c })
                    .collect()
            };
            spellings = spellings
                .iter()
                .flat_map(|it| class.iter().map(move |&other| with(it, other)))
                .collect();
        }
    } else {
        for class in SAME_KEY.into_iter().filter(|class| key.contains(*class)) {
            let with = |spelling: &String, other: char| {
                spelling.replace(class, other.encode_utf8(&mut [0; 4]))
            };
            spellings = spellings
                .iter()
                .flat_map(|it| class.iter().map(move |&other| with(it, other)))
                .collect();
        }
    }
    spellings
}
