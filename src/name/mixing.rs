//! Latin words beside those of another script, as in `DJ Вася`.

use std::iter::once;

use unicode_normalization::UnicodeNormalization as _;

use super::error::CharacterAt;
use super::script::{Script, ScriptSet};
use super::tables::confusables::PROTOTYPES;
use super::unicode::{Kind, Properties, is_capital, prototype};

/// A single letter is too easily mistaken for a letter of the script around it.
const FEWEST_LETTERS: usize = 2;

/// A stretch of a name that is in one script.
struct Run {
    /// The index of its first character.
    start: usize,
    scripts: ScriptSet,
    letters: usize,
}

/// Where a name first changes script in a way that could hide a letter. `extra` goes with any script.
pub(super) fn first_hidden_change(text: &[char], extra: &[char]) -> Option<CharacterAt> {
    let runs = runs(text, extra);
    let mut other = ScriptSet::ALL;
    let hidden = runs.windows(2).find(|pair| {
        for run in pair.iter().filter(|run| !run.scripts.contains(Script::Latin)) {
            other = other.and(run.scripts);
        }
        // A left-to-right word and a right-to-left word can be shown in the same order, whichever was typed first.
        let is_reordered = !other.and(ScriptSet::RIGHT_TO_LEFT).is_empty();
        other.is_empty()
            || is_reordered
            || pair.iter().any(|run| run.letters < FEWEST_LETTERS)
            || !(starts_word(text, pair[1].start) || is_edge_of_frame(text, pair[1].start))
    })?;
    let at = hidden[1].start;
    Some(CharacterAt { character: text[at], position: at + 1 })
}

fn runs(text: &[char], extra: &[char]) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for (start, &character) in text.iter().enumerate() {
        let Properties { kind, scripts, .. } = Properties::of(character);
        if scripts.is_empty() || kind == Kind::Symbol || extra.contains(&character) {
            continue;
        }
        let letters = usize::from(kind == Kind::Letter && scripts.is_one_script());
        match runs.last_mut().filter(|run| !run.scripts.and(scripts).is_empty()) {
            Some(run) => {
                run.scripts = run.scripts.and(scripts);
                run.letters += letters;
            }
            None => runs.push(Run { start, scripts, letters }),
        }
    }
    runs
}

/// After a space, punctuation or a digit, or at a capital beside a small letter, as in `ProВася`.
fn starts_word(text: &[char], at: usize) -> bool {
    let is_unmarked = |c: &char| Properties::of(*c).kind != Kind::Mark;
    let before = text[..at].iter().copied().rfind(is_unmarked);
    let after = text[at + 1..].iter().copied().find(is_unmarked);
    let is_gap = |c: char| {
        c.is_ascii_digit() || matches!(Properties::of(c).kind, Kind::WhiteSpace | Kind::Symbol)
    };
    let is_small = |c: char| {
        let Properties { kind, scripts, .. } = Properties::of(c);
        kind == Kind::Letter && scripts.is_one_script() && !is_capital(c)
    };
    before.is_some_and(is_gap)
        || is_capital(text[at]) && before.into_iter().chain(after).any(is_small)
}

/// Players frame a name in x's of any case, as in `xXВАСЯXx`, and nobody reads those as part of it.
fn is_edge_of_frame(text: &[char], at: usize) -> bool {
    let is_x = |c: &&char| matches!(c, 'x' | 'X');
    let opening = text.iter().take_while(is_x).count();
    let closing = text.iter().rev().take_while(is_x).count();
    opening.min(closing) > 0 && (at == opening || at + closing == text.len())
}

/// Whether these are the scripts of a mixed name, which are Latin and one other. No policy accepts more scripts, and
/// with more a letter would have too many look-alikes to look up.
pub(super) fn is_latin_and_another(scripts: ScriptSet) -> bool {
    let other = scripts.without([Script::Latin, Script::Ascii].into_iter().collect());
    scripts.contains(Script::Latin)
        && other.is_one_script()
        && other.writings().and(ScriptSet::EAST_ASIAN).is_empty()
}

/// The letters that look like this letter, in the other script of a mixed name's `scripts`.
pub(super) fn twins(letter: char, scripts: ScriptSet) -> Vec<char> {
    let mut parts = once(letter).nfkd();
    let base = parts.next().unwrap_or(letter);
    let accents: Vec<char> = parts.collect();
    let mut buffer = [0; 4];
    let shape = prototype(base).unwrap_or_else(|| base.encode_utf8(&mut buffer));
    let alike = PROTOTYPES.iter().filter(|(_, other)| *other == shape).map(|&(source, _)| source);
    let wanted = scripts.without(Properties::of(base).scripts);
    only(shape.chars())
        .into_iter()
        .chain(alike)
        .filter(|&twin| {
            let properties = Properties::of(twin);
            properties.kind == Kind::Letter
                && properties.has(Properties::RECOMMENDED)
                && !properties.scripts.and(wanted).is_empty()
        })
        .filter_map(|twin| only(once(twin).chain(accents.iter().copied()).nfc()))
        .collect()
}

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}
