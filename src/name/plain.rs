//! The definition of the display name and of both keys, step by step.
//!
//! Stored keys depend on every line here. A change to any result is a new revision in
//! [`KeyScheme::as_str`].

use std::iter::once;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use super::scheme::{Case, KeyScheme, LookAlikes, Normalization, Separators};
use super::unicode::{
    Kind, Properties, is_hangul_syllable, is_ignorable, is_unassigned, is_white_space, prototype,
};

/// What [`Separators::Ignored`] leaves out, in addition to spaces. This is also the default punctuation.
pub(super) const SEPARATORS: [char; 8] = ['-', '_', '.', '\'', '’', '‘', '·', '・'];

const DOT_ABOVE: char = '\u{307}';
const CLASS_ABOVE: u8 = 230;

pub(super) fn display(input: &str) -> String {
    tidy_spaces(&map_assigned(input, |run, out| out.extend(run.nfc())))
}

pub(super) fn name_key(display: &str, scheme: KeyScheme) -> String {
    tidy_spaces(&fold(display, scheme))
}

/// The name key of the start of a name, where a space at the end still matters.
pub(super) fn prefix_key(prefix: &str, scheme: KeyScheme) -> String {
    let folded = fold(prefix, scheme);
    let mut key = tidy_spaces(&folded);
    let mut trailing = folded.chars().rev().take_while(|&c| is_white_space(c));
    if !key.is_empty() && trailing.any(is_space) {
        key.push(' ');
    }
    key
}

/// The look key of a scheme that has look-alikes on.
pub(super) fn look_key(display: &str, scheme: KeyScheme) -> String {
    let mut look = String::with_capacity(display.len());
    for character in display.chars() {
        push_look(character, scheme, &mut look);
    }
    tidy_spaces(&look)
}

/// The character that a full-width or half-width one, or a loose Hangul letter, stands for.
pub(super) fn usual_width(character: char) -> char {
    if !matches!(character, '\u{3131}'..='\u{3163}' | '\u{FF01}'..='\u{FFDC}') {
        return character;
    }
    once(character).nfkc().next().unwrap_or(character)
}

/// Whether the character can merge with the one before it in a name key.
pub(super) fn may_compose(character: char) -> bool {
    let character = usual_width(character);
    Properties::of(character).kind == Kind::Mark
        || ('\u{1161}'..='\u{11C2}').contains(&character)
        || is_ignorable(character)
}

fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\u{A0}' | '\u{3000}')
}

fn is_separator(character: char) -> bool {
    is_space(character) || SEPARATORS.contains(&character)
}

/// Keys are tidied too, because dropping an ignorable character can bring two spaces together.
fn tidy_spaces(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    let words = text.trim_matches(is_white_space).split(is_space);
    for word in words.filter(|word| !word.is_empty()) {
        if !tidy.is_empty() {
            tidy.push(' ');
        }
        tidy.push_str(word);
    }
    tidy
}

/// Applies `map` to each run of Unicode 16 characters and copies the rest. Unicode promises never
/// to change how assigned characters normalise, so a newer normaliser gives the same result.
fn map_assigned(text: &str, map: impl Fn(&str, &mut String)) -> String {
    let mut out = String::with_capacity(text.len());
    let mut start = 0;
    for (at, unassigned) in text.match_indices(is_unassigned) {
        map(&text[start..at], &mut out);
        out.push_str(unassigned);
        start = at + unassigned.len();
    }
    map(&text[start..], &mut out);
    out
}

/// The name key before its spaces are tidied.
pub(super) fn fold(text: &str, scheme: KeyScheme) -> String {
    // Unicode 16 reserves some unassigned code points as ignorable. Replacing every ignorable character with U+200B
    // keeps them from splitting a run. It also hides them from the normaliser, whose newer Unicode may have assigned
    // them.
    let text = text.replace(is_ignorable, "\u{200B}");
    map_assigned(&text, |run, out| {
        let decomposed: String = match (scheme.normalization, scheme.case) {
            (Normalization::Nfkc, Case::Insensitive) => {
                let folded = run.nfd().default_case_fold();
                folded.nfkd().default_case_fold().collect()
            }
            (Normalization::Nfkc, Case::Sensitive) => run.nfkd().collect(),
            (Normalization::Nfc, Case::Insensitive) => run.nfd().default_case_fold().collect(),
            (Normalization::Nfc, Case::Sensitive) => run.nfd().collect(),
        };
        let kept = decomposed.chars().filter(|&c| {
            !(is_ignorable(c) || scheme.separators == Separators::Ignored && is_separator(c))
        });
        match scheme.case {
            Case::Insensitive => out.extend(merge_turkish_i(kept.nfd()).nfc()),
            Case::Sensitive => out.extend(kept.nfc()),
        }
    })
}

/// Reads `ı` as `i` and drops a dot that sits directly above an `i`, in decomposed text.
fn merge_turkish_i(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let mut above_i = false;
    text.filter_map(move |character| match character {
        'i' | 'ı' => {
            above_i = true;
            Some('i')
        }
        DOT_ABOVE if above_i => None,
        other => {
            above_i = above_i && !matches!(canonical_combining_class(other), 0 | CLASS_ABOVE);
            Some(other)
        }
    })
}

/// Appends what one character of a display name looks like.
pub(super) fn push_look(character: char, scheme: KeyScheme, look: &mut String) {
    if is_ignorable(character) {
        return;
    }
    // A syllable is not decomposed, because 아까 and 악가 would then be the same sequence of jamo.
    if is_hangul_syllable(character) || is_unassigned(character) {
        look.push(character);
        return;
    }
    for part in once(character).nfkd() {
        let mut buffer = [0; 4];
        let shape = prototype(part).unwrap_or_else(|| part.encode_utf8(&mut buffer));
        if scheme.separators == Separators::Ignored && looks_like_separator(part, shape) {
            continue;
        }
        if scheme.look_alikes == LookAlikes::ExceptRn && shape.contains("rn") {
            push_shape(&shape.replace("rn", "m"), scheme, look);
        } else {
            push_shape(shape, scheme, look);
        }
    }
}

/// Letters and digits of a particular script are never separators, although Hebrew yod, for example, looks like an
/// apostrophe.
fn looks_like_separator(character: char, shape: &str) -> bool {
    let properties = Properties::of(character);
    let spells = properties.kind != Kind::Symbol && !properties.scripts.is_empty();
    is_separator(character) || !spells && shape.chars().all(is_separator)
}

fn push_shape(shape: &str, scheme: KeyScheme, look: &mut String) {
    let mut push = |character| match character {
        'm' if scheme.look_alikes == LookAlikes::On => look.push_str("rn"),
        // Korean look-alikes that Unicode lacks: ㅁ, ㅣ (whose prototype is 丨) and ㅇ.
        '\u{1106}' => look.push('口'),
        '丨' => look.push('l'),
        '\u{110B}' => look.push('o'),
        other => look.push(other),
    };
    for character in shape.nfd().filter(|&c| !is_ignorable(c)) {
        // Capital I has become l by now, so folding L would merge Ian with Lan.
        if character == 'L' || scheme.case == Case::Sensitive {
            push(character);
        } else {
            once(character).default_case_fold().for_each(&mut push);
        }
    }
}
